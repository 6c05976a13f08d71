"""The `missing` check and its remedies."""

import json

import numpy as np
import pandas as pd
import pytest

import regress
from regress.analysis import Analysis
from regress.cli import main
from regress.design.gaps import gaps_in
from regress.export.report import report
from regress.figures.gaps import pattern_plot
from tests.diagnosis.cases import by_check, sound
from tests.support import DATA

AMES = regress.read_table(DATA / "ames.csv")
HOUSES = "log(price) ~ area + overall_qual + lot_frontage + fireplace_qu + garage_type + garage_yr_blt"


def finding(frame, formula, **options):
    return by_check(regress.fit(frame, formula, **options)).get("missing")


def test_a_complete_table_has_no_such_finding_and_nor_do_lags_or_excluded_rows():
    frame = sound().assign(unused=np.nan)
    assert finding(frame, "y ~ a + lag(b)", exclude=[5]) is None
    assert finding(frame.assign(b=frame["b"].mask(frame["t"] < 50)), "y ~ a + is.na(b)") is None


def test_the_houses_that_are_lost_are_cheaper():
    frame, found = AMES.frame, finding(AMES.frame, HOUSES)
    lost = frame[["lot_frontage", "fireplace_qu", "garage_type", "garage_yr_blt"]].isna().any(axis=1)
    assert found.level == "matters" and f"{lost.sum()} of {len(frame)} rows" in found.title
    assert f"{100 - 100 * frame.price[lost].mean() / frame.price[~lost].mean():.0f}% lower" in found.seen
    assert found.variables[0] == "fireplace_qu" and "where `fireplaces` is `0`" in found.seen
    none, fewer, filled = (regress.Fit(frame, remedy.spec) for remedy in found.remedies)
    assert none.spec.preparation.steps[0].pairs == (("fireplace_qu", "none"), ("garage_type", "none"))
    assert none.design.n == fewer.design.n == len(frame.dropna(subset=["lot_frontage", "garage_yr_blt"]))
    assert filled.design.n == len(frame)


def test_the_pattern_counts_every_row():
    fit = regress.fit(AMES.frame, HOUSES)
    cells, bars = pattern_plot(gaps_in(fit.design)).to_plotly().data
    assert sum(bars.x) == len(AMES.frame) and bars.x[list(map(sum, cells.z)).index(0)] == fit.design.n


def test_filling_is_first_for_predictions_and_is_replayed_on_new_rows():
    frame = AMES.frame.drop(columns="fireplaces")
    found = finding(frame, "price ~ area + lot_frontage + fireplace_qu", purpose="predict")
    fit = regress.Fit(frame, found.remedies[0].spec)
    levels = pd.get_dummies(frame["fireplace_qu"], dummy_na=True)
    columns = (
        np.column_stack([levels, frame.area, frame.lot_frontage.fillna(0), frame.lot_frontage.isna()]) * 1.0
    )
    expected = columns @ np.linalg.lstsq(columns, frame.price)[0]
    assert fit.fitted == pytest.approx(expected)
    blank = (frame.lot_frontage.isna() & frame.fireplace_qu.isna()).to_numpy()
    new = frame[blank].assign(lot_frontage=None, fireplace_qu=None)
    assert fit.predict(new).fitted.to_numpy() == pytest.approx(expected[blank])
    assert fit.predict(fit.design.table).fitted.to_numpy() == pytest.approx(expected)
    typed = fit.predict(new.head(2).assign(lot_frontage=["wide", None])).fitted.to_numpy()
    assert np.isnan(typed[0]) and typed[1] == pytest.approx(expected[blank][1])


def gappy(chance, n=600):
    random = np.random.default_rng(0)
    z, e, u, v = random.normal(size=(4, n))
    frame = pd.DataFrame({"x": z + u, "z": z, "v": v, "y": 2 * z + u + 3 * e})
    return frame.assign(lost=random.random(n) < chance(frame))


@pytest.mark.parametrize(
    ("chance", "level"),
    [
        (lambda frame: 0.03, "clear"),
        (lambda frame: 0.3, "minor"),
        (lambda frame: 0.6 * (frame["z"] > 0), "minor"),  # given the covariates, the rest are a fair sample
        (lambda frame: 0.8 * (frame["y"] > 2), "matters"),
        (lambda frame: 0.8 * (frame["y"].abs() > 4), "matters"),  # which leaves the response's mean alone
    ],
)
def test_a_loss_matters_when_it_goes_with_the_response(chance, level):
    frame = gappy(chance)
    found = finding(frame.assign(x=frame["x"].mask(frame["lost"])).drop(columns="lost"), "y ~ x + z")
    assert found.level == level and bool(found.doubts) == (level == "matters")


def test_blanks_that_mean_none_do_not_hide_a_bias_from_other_gaps():
    frame = gappy(lambda frame: 0.8 * (frame["y"] > 2))
    has = (frame.index % 20 > 0) * 1
    frame = frame.assign(x=frame["x"].mask(frame["lost"]), pools=has, pool=np.where(has, "heated", None))
    found = finding(frame.drop(columns="lost"), "y ~ x + z + pool")
    assert found.level == "matters" and "still bias" in found.consequence


def test_neither_the_focus_nor_a_control_that_it_needs_is_left_out():
    frame = gappy(lambda frame: 0.3)

    def labels(column, focus):
        rows = frame.assign(**{column: frame[column].mask(frame["lost"])}).drop(columns="lost")
        return [remedy.label for remedy in finding(rows, "y ~ x + z + v", focus=focus).remedies]

    assert (labels("v", "z"), labels("x", "z"), labels("x", "x")) == (["Leave out `v`"], [], [])


def test_a_missing_response_is_told_apart():
    frame = gappy(lambda frame: 0.6)
    found = finding(frame.assign(y=frame["y"].mask(frame["lost"])), "y ~ x")
    assert found.level == "minor" and "lack the response" in found.consequence and not found.remedies


def test_the_command_line_and_the_report(capsys):
    words = ["fit", str(DATA / "ames.csv"), "price ~ lot_frontage + fireplace_qu"]
    assert main([*words, "--none", "fireplace_qu", "--impute", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["imputed"]["n"] == len(AMES.frame)
    assert main([*words, "--fill", "lot_frontage", "--impute"]) == 0
    assert "With the gaps imputed" in capsys.readouterr().out
    assert main([*words, "--none", "fireplace"]) == 1
    fit = regress.fit(AMES.frame, "price ~ lot_frontage + area")
    assert "<h3>With the gaps imputed</h3>" in report(Analysis(AMES, fit.spec), fit)
