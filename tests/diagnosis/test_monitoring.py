"""`fit.check` and `regress check`."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import signal

import regress
from regress.cli import main
from tests.support import EXAMPLES

DUNCAN = regress.read_table(EXAMPLES / "duncan.csv").frame
FORMULA = "prestige ~ income + education"


def levels(checked):
    return {finding.check: finding.level for finding in checked.findings}


def sample(n, seed, shift=0.0):
    rng = np.random.default_rng(seed)
    x, g, w = rng.normal(size=n), rng.choice(list("abcd"), n), rng.integers(1, 4, n)
    mean = 0.5 * x + 0.5 * (g == "a") + shift
    return pd.DataFrame(
        {
            "x": x,
            "g": g,
            "w": w,
            "y": mean + rng.normal(size=n) / w**0.5,
            "won": np.where(rng.random(n) < 1 / (1 + np.exp(-mean)), "yes", "no"),
            "count": rng.poisson(w * np.exp(mean)),
        }
    )


def test_the_figures_are_those_of_statsmodels_predictions():
    new = DUNCAN.assign(prestige=DUNCAN["prestige"] + 40)
    checked = regress.fit(DUNCAN, FORMULA).check(new)
    theirs = smf.ols(FORMULA, DUNCAN).fit()
    limits, errors = theirs.get_prediction(new).conf_int(obs=True), new["prestige"] - theirs.predict(new)
    assert checked.bias == pytest.approx(40)
    assert checked.rmse == pytest.approx(np.mean(errors**2) ** 0.5)
    assert checked.expected_rmse == pytest.approx((theirs.get_influence().ess_press / 45) ** 0.5)
    assert checked.coverage == pytest.approx(new["prestige"].between(*limits.T).mean()) == 6 / 45
    assert [name for name, level in levels(checked).items() if level != "clear"] == ["bias", "coverage"]
    assert "predictions are too low" in checked._repr_html_()
    assert sum(len(trace.x) for trace in checked.plot().data[1:]) == 45


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ x + g", {"weights": "w"}),
        ("y ~ x + g", {"weights": "w", "weight_type": "frequency"}),
        ("y ~ x + g", {"weights": "w", "weight_type": "sampling"}),
        ("y ~ x | g", {}),
        ("y ~ ns(x, 3) + g", {"method": "robust"}),
        ("y ~ x", {"cluster": "g:w"}),
        ("log(y + 10) ~ x + lag(x)", {"errors": "HAR"}),
        ("won ~ x + g", {"family": "binomial"}),
        ("I(y > 0) ~ x", {"family": "binomial"}),
        ("count ~ x + g + offset(log(w))", {"family": "poisson"}),
    ],
)
def test_every_kind_of_model_passes_fresh_rows_and_fails_shifted_ones(formula, options):
    fit = regress.fit(sample(500, 1), formula, **options)
    assert not any(finding.is_remark for finding in fit.check(sample(300, 2)).findings)
    shifted = fit.check(sample(300, 2, shift=1.5))
    assert levels(shifted)["bias"] == "matters"
    assert shifted.bias > 0
    assert len(shifted.plot().data) > 1


def test_drift_matters_only_when_the_predictions_suffer():
    fit, new = regress.fit(sample(500, 1), "y ~ x + g"), sample(300, 2)
    harmless = fit.check(new.assign(x=new["x"] + 3, y=new["y"] + 1.5))
    assert (levels(harmless)["drift"], levels(harmless)["extrapolation"]) == ("minor", "minor")
    other_units = fit.check(new.assign(x=new["x"] * 10))
    assert {levels(other_units)[name] for name in ("drift", "extrapolation", "error")} == {"matters"}
    assert next(one for one in other_units.findings if one.check == "drift").variables == ("x",)


def test_rows_that_cannot_be_scored_are_never_passed_in_silence():
    fit, new = regress.fit(sample(500, 1), "y ~ x + g"), sample(300, 2)
    checked = fit.check(new.assign(g=new["g"].replace("a", "z"), y=new["y"].mask(new.index == 7)))
    assert levels(checked)["unpredicted"] == "matters"
    assert "row 7" in checked.notes[0]
    assert fit.check(new.head(2)).verdict == "Too little to tell from 2 new rows"
    with pytest.raises(regress.RegressError, match="lack `y`"):
        fit.check(new.drop(columns="y"))
    with pytest.raises(regress.RegressError, match="No new row has both"):
        fit.check(new.assign(y=np.nan))


def test_exit_statuses(tmp_path, capsys):
    project, same, shifted = (str(tmp_path / name) for name in ("model.regress", "same.csv", "shifted.csv"))
    regress.fit(DUNCAN, FORMULA).save(project)
    DUNCAN.to_csv(same, index=False)
    DUNCAN.assign(prestige=DUNCAN["prestige"] + 40).to_csv(shifted, index=False)
    assert main(["check", project, same]) == 0
    assert "No fault seen on the 45 new rows" in capsys.readouterr().out
    assert main(["check", project, shifted, "--json"]) == 3
    assert json.loads(capsys.readouterr().out)["bias"] == pytest.approx(40)
    assert main(["check", same, project]) == main(["check", project, same + ".absent"]) == 1
    sample(200, 1).eval("z = y + x * x").to_csv(same, index=False)
    assert main(["fit", same, "y ~ x + g", "--weights", "w", "--strict"]) == 0
    assert (main(["fit", same, "z ~ x", "--strict"]), main(["fit", same, "z ~ x"])) == (3, 0)


def test_later_dates_are_an_extrapolation_and_no_drift():
    frame = sample(300, 0).assign(day=pd.date_range("2020-01-01", periods=300))
    later = frame[200:].eval("y = y + 3")
    checked = regress.fit(frame[:200], "y ~ x + day").check(later)
    said = levels(checked)
    assert (said["bias"], said["extrapolation"], said["drift"]) == ("matters", "matters", "clear")


def drifting(swing):
    """Twenty years of months, and two more whose season is `swing` times as large."""
    months = pd.date_range("2000-01-01", periods=264, freq="MS")
    errors = signal.lfilter([1], [1, -0.9], np.random.default_rng(0).normal(size=264))
    season = np.where(months.month == 12, 6, np.where(months.month == 2, -3, 0))
    frame = pd.DataFrame({"month": months, "y": errors + season * np.where(months.year < 2020, 1, swing)})
    return frame[:240], frame[240:]


def test_seasons_that_outgrow_the_model_are_seen_through_drifting_errors():
    fit = regress.fit(drifting(1)[0], "y ~ season(month)", order="month", errors="HAR")
    assert levels(fit.check(drifting(1)[1]))["swings"] == "clear"
    first = fit.check(drifting(2.5)[1].sample(frac=1, random_state=0)).findings[0]
    assert (first.level, first.title) == ("matters", "The predictions swing too little")
    assert "log" in first.consequence


def test_a_forecast_that_is_off_is_no_all_clear_and_no_change_of_units():
    old, new = drifting(1)
    off = new.assign(y=new["y"] - new["y"].mean() + 4)
    checked = regress.fit(old, "y ~ season(month)", order="month", errors="HAR").check(off)
    assert levels(checked)["bias"] == "unknown" and checked.verdict.startswith("Too little")
    first = regress.fit(old, "y ~ season(month)").check(off).findings[0]
    assert first.check == "bias" and "model its changes" in first.consequence
