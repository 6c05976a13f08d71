"""Both scripts, run by their own interpreters, must give our coefficient table."""

import os
import subprocess
import sys
from functools import cache

import numpy as np
import pandas as pd
import pytest

from regress import Fit, export, read_table
from regress.analysis import Analysis
from regress.cli import main
from regress.design.notation import quote_name, write
from regress.design.spec import Spec
from regress.design.syntax import ByLevel
from regress.examples import open_example
from regress.tables import Filter, Preparation, Table
from regress.tables.editing.step import Step
from tests.export.scripts import assert_same_table, in_both_languages, run_all, write_both
from tests.support import EXAMPLES, PITFALLS, needs

HOSTILE = [
    '"); stop("ran"); ("',
    "'+__import__('sys').exit(3)+'",
    "a`b\\",
    "two\nlines",
    "=1+1",
    "'=1+1",
    "价格 (元)",
    "{x} %s $y #",
    "log(w)",
    "data",
    "if",
    "...",
    "Intercept",
    "NA",
]


@cache
def survey():
    random, n = np.random.default_rng(7), 80
    frame = pd.DataFrame(
        {
            "x": random.uniform(1, 9, n).round(3),
            "z": random.normal(size=n).round(3),
            "k": random.choice([4, 6, 8, 10], n),
            "g": random.choice(["east", "North", "west"], n),
            "site": random.choice(list("abcdefghij"), n),
            "w": random.integers(0, 5, n),
            "day": pd.Timestamp("2021-03-01") + pd.to_timedelta(random.integers(0, 50, n), "D"),
            "stamp": 1_700_000_000 + random.permutation(n) * 3,
            "large": random.integers(10**6, 10**7, n) * 200,
            "serial": 10**17 + random.integers(0, 12, n),
            "one": 2.5,
        }
    )
    frame["y"] = (20 + frame.x + frame.z + (frame.g == "west") + random.normal(size=n)).round(3)
    frame["total"] = (frame.x + frame.z).round(3)
    frame["code"] = frame.z.mask(frame.index % 9 == 0, -99)
    frame["gappy"] = frame.x.mask(frame.index % 7 == 0)
    frame["rare"] = frame.g.mask(frame.index == 5, "island")
    frame["firm"], frame["wave"] = frame.index % 8, 1990 + frame.index // 8 + 2 * (frame.index >= 40)
    frame["answer"] = np.where(frame.z > 0, "yes", "no")
    return frame


def typed_table():
    frame = survey().copy()
    frame["moment"] = frame.day + pd.to_timedelta(frame.x, "h").dt.round("s")
    frame["flag"] = frame.z > 0
    frame["price"] = "$" + frame.x.astype(str)
    frame["season"] = pd.Categorical(frame.g, ["west", "east", "North"])
    frame["week"] = frame.day.dt.to_period("M").dt.start_time
    return Table(frame.set_axis(frame.index + 1), "typed.parquet")


def hostile_table():
    random = np.random.default_rng(3)
    frame = pd.DataFrame({name: random.normal(size=90) for name in HOSTILE})
    frame["w"] = random.uniform(1, 2, 90)
    frame["@level"] = np.resize(HOSTILE, 90)
    return Table(frame.set_axis(frame.index + 1), 'a"\nimport sys; sys.exit(4)\nstop("ran").csv')


def prepared(formula, codes=(), types=(), filters=(), **options):
    return Spec(formula, preparation=Preparation(codes, types, tuple(Filter(*f) for f in filters)), **options)


PLAIN = {
    "simple": Spec("y ~ x + z", confidence=0.9),
    "mean only": Spec("y ~ 1"),
    "steps": Spec(
        'y ~ `log(w)` + size + g + site + x_group + gappy + late + I(g == "rest"):z',
        preparation=Preparation(
            filters=(Filter("site", ">", (1.0,)), Filter("size", "not in", ("tiny",))),
            steps=(
                Step("compute", name="log(w)", expression='log(w + 1) * (g != "west") + month(day)'),
                Step(
                    "compute",
                    name="size",
                    expression='ifelse(x < 2, "tiny", ifelse(x < 6, "small", "large"))',
                ),
                Step("compute", name="late", expression='day > "2021-03-20"'),
                Step("recode", ("g",), "g", pairs=(("west", "west"), ("east", "rest"), ("North", "rest"))),
                Step(
                    "score", ("site",), "site", pairs=(*zip("abcdefghi", range(9), strict=True), ("j", None))
                ),
                Step("bin", ("z",), "x_group", cuts=(-0.5, 0.5)),
                Step("fill_down", ("gappy",)),
                Step("drop_duplicates", ("k", "day")),
            ),
        ),
    ),
    "filled": Spec(
        "y ~ gappy + gappy_missing + code + g + k",
        preparation=Preparation(
            missing_codes=(("code", -99.0), ("g", "west"), ("k", 8.0)),
            types=(("k", "category"),),
            steps=(
                Step("fill_none", pairs=(("code", 0.0), ("g", "none"), ("k", "none"))),
                Step("fill_flag", ("gappy",), pairs=(("gappy", 4.5),)),
            ),
        ),
    ),
    "stacked": Spec(
        "value ~ which + g",
        errors="HC1",
        cluster="source row",
        excluded=(5, 200),
        preparation=Preparation(
            steps=(Step("drop_duplicates"), Step("stack", ("x", "z", "gappy"), "value", key="which"))
        ),
    ),
    "spline": Spec("y ~ ns(gappy, 4) * g + ns(z, 1) + offset(log2(x))", excluded=(2, 3)),
    "conditions": Spec(
        'y ~ x + I(x > 5 & z < 1 | k == 4) + I(g == "west"):z + ifelse(is.na(gappy), 0, gappy) + scale(z)'
        ' + I(day >= "2021-03-20") + I(site %in% c("a", "b")) + relevel(factor(k), ref=8)'
    ),
    "lags in the file's order": Spec("diff(log(y)) ~ lag(x, 2) + lag(g) + trend() + season(4)"),
    "lags in a panel": Spec(
        "diff(y) ~ lag(gappy) + diff(x) + trend()", order="wave", unit="firm", excluded=(12,)
    ),
    "lags within units": Spec("y ~ lag(y)", unit="site"),
    "parts of a date": Spec("y ~ trend(day) + season(day) + weekday(day)"),
    "two levels": Spec("answer ~ x + lag(answer)"),
    "functions": Spec("log(y) ~ sqrt(x) + I(-z^2 / (1 + x)) + log10(x):abs(z) + I(large * large)"),
    "references": Spec("y ~ x * g + factor(k)", references=(("g", "west"), ("k", "8"))),
    "many levels": Spec("y ~ site * z", errors="HC0"),
    "no intercept": Spec("y ~ 0 + g + x:g", errors="HC1"),
    "nested": Spec("y ~ g + g:factor(k)"),
    "number and factor": Spec("y ~ factor(k) + z:k"),
    "centred": Spec("y ~ x * z + g", scaling="center", errors="HC2"),
    "z-scores": Spec("y ~ x + I(x^2) + log(x) * g", scaling="zscore", weights="w", errors="HC3"),
    "unit": Spec("y ~ poly(x, 3, raw=TRUE) + z", scaling="unit", weights="1 / x^2"),
    "by level": Spec(
        "y ~ x + factor(k)", weights="by(k, 4=1, 6=2.5, 8=0, 10=3, typo=1) / x", scaling="zscore"
    ),
    "by level twice": Spec(
        "y ~ x", weights="by(rare, east=1, North=2, west=4) * by(one, 2.5=3)^2", excluded=(6,)
    ),
    "by whole numbers": Spec(
        "y ~ x", weights="by(g, east=30000, North=50000, west=70000)^4 * by(one, 2.5=9)^-2"
    ),
    "poly": Spec("y ~ poly(gappy, 3) * g + poly(z, 1)", excluded=(2, 3, 40)),
    "clusters": Spec("y ~ x + g", cluster="site", weights="w"),
    "CR1 of cells": Spec("y ~ x + z", cluster="site:g", errors="HC1"),
    "two ways": Spec("y ~ x + z", cluster=("firm", "wave")),
    "two ways, CR1": Spec("y ~ x + z", cluster=("wave", "firm"), errors="HC1", weights="x"),
    "one treated": Spec("y ~ x + I(wave == 1991)", cluster="wave", confidence=0.8),
    "two treated": Spec(
        "y ~ I(firm < 2 & wave > 1993) + factor(firm) + factor(wave)", cluster="firm", weights="x"
    ),
    "HAR": Spec("y ~ x + z", errors="HAR", order="stamp", weights="x"),
    "HAR in the file's order": Spec("y ~ x + stamp", errors="HAR"),
    "HAR with ties": Spec("y ~ x", errors="HAR", order="day"),
    "HAR of a panel": Spec("y ~ x + I(firm == 3)", errors="HAR", order="wave", confidence=0.7),
    "sampling weights": Spec("y ~ x + g", weights="w", weight_type="sampling"),
    "frequency weights": Spec(
        "y ~ poly(x, 2) + z", weights="w", weight_type="frequency", scaling="zscore", cluster="site"
    ),
    "own dummies": Spec("y ~ g", cluster="g"),
    "own dummies, aliased": Spec("y ~ one + site", cluster="site", weights="x"),
    "lone reference": Spec("y ~ rare", errors="HC1", references=(("rare", "island"),)),
    "exact": Spec("total ~ x + I(z + 1)"),
    "long cluster numbers": Spec("y ~ x", cluster="serial"),
    "Newey-West": Spec("y ~ x + day", errors="HAC", order="day", weights="w"),
    "no lags": Spec("y ~ x", errors="HAC", order="g", lags=0),
    "aliased": Spec("y ~ x + z + total + g", errors="HC3"),
    "aliased by level": Spec("y ~ x + poly(x, 2):g", references=(("g", "west"),)),
    "aliased and scaled": Spec("y ~ x + z + total + g", scaling="zscore"),
    "constant": Spec("y ~ one + x", scaling="zscore"),
    "leverage one": Spec("y ~ x + rare", errors="HC3", weights="x"),
    "timestamp": Spec("y ~ stamp + g", cluster="site"),
    "timestamp squared": Spec("y ~ stamp * g + I(stamp^2) + one"),
    "timestamp scaled": Spec("y ~ stamp + I(stamp^2)", scaling="zscore", errors="HC1"),
    "timestamp through zero": Spec("y ~ 0 + stamp + x"),
    "one level left": prepared("y ~ x + g", filters=[("g", "in", ("east",))]),
    "prepared": prepared(
        "y ~ code + k + poly(x, 2)",
        codes=(("code", -99.0), ("g", "North")),
        types=(("k", "category"), ("z", "ignore")),
        filters=[
            ("g", "not in", ("east",)),
            ("k", "<=", (8.0,)),
            ("z", ">", (-2.0,)),
            ("day", ">=", ("2021-03-03",)),
        ],
        excluded=(1, 2, 3, 4, 5, 6),
    ),
}
TYPED = {
    "moments": prepared("y ~ moment + flag", filters=[("moment", "<=", ("2021-04-10",))]),
    "converted": prepared("y ~ price + week", types=(("price", "number"), ("week", "category"))),
    "by month": Spec("y ~ x", weights="by(week, `2021-03-01`=1, `2021-04-01`=3) * by(flag, True=2, False=1)"),
    "ordered": Spec("y ~ season + x", errors="HAC", order="season", lags=2),
}
FILES = {
    "semicolon_decimal_comma.csv": "",
    "gbk.csv": "",
    "utf8_bom.csv": "",
    "names_awkward.csv": "",
    "names_markup.csv": "",
    "names_duplicate.csv": "",
    "category_na_none.csv": "sales ~ region + offer",
    "level_vanishes.csv": "height ~ age + tree",
    "huge_offset.csv": "",
    "tiny_scale.csv": "",
}
# Cells on which ordinary readers differ from ours or from each other: (a number, a level, the line's end).
CELLS = {
    "NA for missing": ("NA", "NA", "\r\n"),
    "nan": ("nan", "c", "\n"),
    "quoted numbers": ('"2.5"', '"c, ""d""\ne"', "\n"),
    "inches": ("2", '5" pipe', "\n"),
    "backslash": ("2", '"c\\"', "\n"),
    "spaces": (" 2", " a", "\n"),
    "hash and apostrophe": ("+2", "#1 it's", "\n"),
    "blank lines": ("2", "c", "\n\n"),
}
CASES = [*CELLS, *PLAIN, *TYPED, *FILES, "hostile", "hostile, written out", "longley", "duncan"]


def build(case, folder):
    """The analysis, and the user's own file if there is one."""
    if case in PLAIN:
        survey().to_csv(path := folder / "survey.csv", index=False)
        return Analysis(read_table(path), PLAIN[case]), [path]
    if case in CELLS:
        number, level, end = CELLS[case]
        rows = [
            f"{i * i % 11 + i},{number if i == 2 else i % 7},{['a', 'b', level][i % 3]}" for i in range(1, 25)
        ]
        (path := folder / "cells.csv").write_bytes(end.join(["y,x,g", *rows, ""]).encode())
        return Analysis(read_table(path), Spec("y ~ x + g", excluded=(4,))), [path]
    if case in TYPED:
        return Analysis(typed_table(), TYPED[case]), []
    if case in FILES:
        table = read_table(PITFALLS / case)
        first = table.frame.select_dtypes("number").columns[0]
        return Analysis(table, Spec(FILES[case] or f"{quote_name(first)} ~ .")), [PITFALLS / case]
    if case.startswith("hostile"):
        terms = " + ".join(map(quote_name, [*HOSTILE[1:], "@level"]))
        by_level = ByLevel("@level", tuple((level, i + 1.0) for i, level in enumerate(HOSTILE)))
        spec = prepared(
            f"{quote_name(HOSTILE[0])} ~ log(w) + {terms}" + (" + I(w + 1e9)" if "out" in case else ""),
            filters=[("@level", "not in", (HOSTILE[2],))],
            references=(("@level", "=1+1"),),
            weights=f"w * {write(by_level)}",
            label="@level",
        )
        return Analysis(hostile_table(), spec), []
    return open_example(case), [EXAMPLES / f"{case}.csv"]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    cases = {}
    for case in CASES:
        folder = tmp_path_factory.mktemp("a script")
        analysis, own = build(case, folder)
        cases[case] = write_both(analysis, folder, own)
    return cases


# Drawing is most of the cost, so only these scripts are run to their end.
DRAWN = ["mean only", "z-scores", "leverage one", "timestamp squared", "hostile", "duncan"]


@pytest.fixture(scope="module")
def python_answers(written):
    return run_all("model.py", written, DRAWN)


@pytest.fixture(scope="module")
def r_answers(written):
    return run_all("model.R", written, DRAWN)


@pytest.mark.parametrize("case", CASES)
def test_the_cross_check_agrees(case, written):
    assert written[case][1].crosscheck().agrees


@pytest.mark.parametrize("case", CASES)
def test_python_script_gives_our_table(case, written, python_answers):
    folder, fit = written[case]
    assert_same_table(python_answers[case], fit)
    assert python_answers[case][0] == list(fit.coefficients.index)
    assert (folder / "model-plots.html").exists() == (case in DRAWN)


@needs("Rscript")
@pytest.mark.parametrize("case", CASES)
def test_r_script_gives_our_table(case, written, r_answers):
    folder, fit = written[case]
    assert_same_table(r_answers[case], fit)
    assert (folder / "model-plots.png").exists() == (case in DRAWN)


@pytest.mark.parametrize("language", ["python", pytest.param("r", marks=needs("Rscript"))])
def test_a_standard_error_of_zero_has_no_p_value(language, request):
    """Residuals add up to zero in a cluster that has its own dummy, and a level's only row has none."""
    answers = request.getfixturevalue(f"{language}_answers")
    for case, zeros in {"own dummies": [1, 1, 1], "lone reference": [1, 0, 0, 0], "exact": [1, 1, 1]}.items():
        table = np.array(answers[case][1], dtype=float)
        assert (table[:, 1] == 0).tolist() == np.isnan(table[:, 3]).tolist() == zeros


@needs("Rscript")
@pytest.mark.parametrize(("name", "program"), [("far.py", sys.executable), ("far.R", "Rscript")])
def test_a_script_stops_rather_than_print_errors_that_it_cannot_compute(tmp_path, name, program):
    (data := tmp_path / "far.csv").write_text("x,y\n1,2\n2,1\n3,5\n4,3\n99999999999,4\n6,7\n7,6\n")
    assert main(["fit", str(data), "y ~ x", "--errors", "HC3", "--script", str(tmp_path / name)]) == 0
    ran = subprocess.run([program, tmp_path / name], capture_output=True, text=True)
    assert (ran.returncode, ran.stdout) == (1, "") and "in row 5 is so far out" in ran.stderr


@needs("Rscript")
def test_r_script_runs_from_any_folder_and_prints_the_table(written, tmp_path):
    script = written["duncan"][0] / "model.R"
    printed = subprocess.run(["Rscript", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "0.59873282" in printed.stdout and "45 rows" in printed.stdout
    assert not printed.stderr and not list(tmp_path.iterdir())


def test_a_cleaned_copy_is_written_only_where_the_file_needs_our_reader(written):
    copied = {case for case, (folder, _) in written.items() if (folder / "model-script-data.csv").exists()}
    assert not copied & {*PLAIN, "duncan", "category_na_none.csv"}
    assert copied >= {*TYPED, "gbk.csv", "semicolon_decimal_comma.csv", "names_duplicate.csv"}


def test_scripts_are_short_and_need_none_of_our_code(written):
    for folder, _ in written.values():
        assert "import regress" not in (folder / "model.py").read_text(encoding="utf-8")
    folder, _ = written["duncan"]
    assert len((folder / "model.py").read_text(encoding="utf-8").splitlines()) < 80
    assert "lm(prestige ~ income + education, data = data)" in (folder / "model.R").read_text(
        encoding="utf-8"
    )


def test_the_python_script_prints_chinese_names_on_a_western_console(tmp_path):
    frame = pd.DataFrame({"价格": [1.0, 3, 2, 5], "面积": [1.0, 2, 3, 4]}, index=[1, 2, 3, 4])
    analysis = Analysis(Table(frame, "data.csv"), Spec("价格 ~ 面积"))
    export.write(analysis, Fit(frame, analysis.spec), "script", tmp_path / "model.py")
    western = os.environ | {"PYTHONIOENCODING": "cp1252"}
    run = subprocess.run(
        [sys.executable, tmp_path / "model.py"], env=western, capture_output=True, check=True
    )
    assert rb"\u9762\u79ef" in run.stdout


@in_both_languages
def test_an_empty_text_stays_a_level(name, tmp_path):
    frame = pd.DataFrame({"g": ["", "a", "blank", None] * 6, "y": np.random.default_rng(0).normal(size=24)})
    written = {"empty": write_both(Analysis(Table(frame), Spec("y ~ g")), tmp_path)}
    assert_same_table(run_all(name, written, ())["empty"], written["empty"][1])
