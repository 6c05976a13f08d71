import json
import subprocess
import sys

import pytest

import regress
from regress.cli import main
from tests.support import EXAMPLES, PITFALLS, example_frame

DUNCAN = str(EXAMPLES / "duncan.csv")


def as_json(capsys, *words):
    assert main(["fit", *map(str, words), "--json"]) == 0
    return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)


def test_two_cluster_flags_and_the_wild_test(capsys):
    words = EXAMPLES / "duncan.csv", "prestige ~ income", "--cluster", "education", "--cluster", "income"
    document = as_json(capsys, *words, "--wild-test", "income = 0")
    assert document["spec"]["cluster"] == ["education", "income"]
    assert document["wild_test"][0]["p_value"] < 0.01


def test_text(capsys):
    assert main(["fit", DUNCAN, "prestige ~ income + education", "--crosscheck"]) == 0
    out = capsys.readouterr().out
    for text in [
        "45 of 45 rows",
        "0.598733",
        "0.119667",
        "R-squared 0.8282",
        "2.105",
        "minister",
        "statsmodels agrees",
    ]:
        assert text in out


def test_every_model_flag_reaches_the_fit(capsys):
    flags = "--scaling zscore --weights education --errors hac --order income --lags 2 --confidence 0.9"
    document = as_json(
        capsys, DUNCAN, "prestige ~ income + type", *flags.split(), "--reference=type=wc", "--exclude=6,16"
    )
    options = {
        "order": "income",
        "lags": 2,
        "confidence": 0.9,
        "references": {"type": "wc"},
        "exclude": [6, 16],
    }
    expected = regress.fit(
        example_frame("duncan"), "prestige ~ income + type", "zscore", "education", "HAC", **options
    )
    assert [row["term"] for row in document["coefficients"]] == [
        "Intercept",
        "income",
        "type[bc]",
        "type[prof]",
    ]
    assert [row["conf_low"] for row in document["coefficients"]] == expected.coefficients.conf_low.tolist()
    assert document["left_out"] == [{"reason": "excluded by you", "rows": [6, 16]}]
    assert len(document["findings"]) == 7


def test_undefined_values_are_null(capsys):
    document = as_json(capsys, PITFALLS / "perfect_fit.csv", "fahrenheit ~ celsius", "--crosscheck")
    assert document["coefficients"][1]["p_value"] is document["statistics"]["aic"] is None
    assert document["crosscheck"]["agrees"] is True


def test_reading_flags(capsys):
    document = as_json(capsys, PITFALLS / "offset_table.xlsx", "output ~ speed", "--sheet", "Repeat")
    assert document["coefficients"][1]["estimate"] == pytest.approx(0.7703317)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["fit", DUNCAN, "prestige ~ incom"], "did you mean `income`"),
        ([DUNCAN, "prestige ~ incom"], "did you mean `income`"),
        (["fit", "nowhere.csv", "y ~ x"], "nowhere.csv"),
        (["fit", DUNCAN], "FORMULA"),
        (["fit", DUNCAN, "prestige ~ income", "--scaling", "big"], "zscore"),
        (["fit", DUNCAN, "prestige ~ income", "--exclude", "99"], "1 to 45"),
        (["fit", DUNCAN, "prestige ~ type", "--reference", "typ=wc"], "did you mean `type`"),
    ],
)
def test_a_refusal_is_one_message(capsys, words, message):
    assert main(words) == 1
    out, error = capsys.readouterr()
    assert out == "" and error.count("\n") == 1 and message in error


def test_names_cannot_command_the_terminal(capsys, tmp_path):
    path = tmp_path / "data.parquet"
    example_frame("trees").rename(columns={"height": "h\x1b[2Jt"}).to_parquet(path, index=False)
    assert main(["fit", str(path), "volume ~ ."]) == 0
    assert "\x1b" not in capsys.readouterr().out


def test_fitting_loads_no_slow_library():
    program = (
        "import sys; from regress.cli import main; main(['fit', sys.argv[1], 'prestige ~ income']);"
        "sys.exit(' '.join({'streamlit', 'plotly', 'statsmodels', 'scipy.stats'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", program, DUNCAN], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
