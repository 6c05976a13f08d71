"""Files in the shapes that people report, against R's `lm` on a clean copy of each."""

import pandas as pd
import pytest

import regress
from regress.design.steps import prepare
from regress.errors import RegressError
from regress.tables import Filter, Preparation, read_table
from regress.tables.suspects import duplicated_rows, likely_missing_codes
from regress.tables.table import doubts_about
from tests.support import PITFALLS

pytestmark = pytest.mark.usefixtures("either_size")
MORE = PITFALLS / "more"

# By file: the formula, the rows used, the estimates, and words of a note.
SETTLED = {
    "summary_rows.csv": ("Score ~ Hours", 16, [39.4516, 1.33617], "mean and standard deviation"),
    "summary_rows_unlabelled.xlsx": ("score ~ hours", 15, [8.415372, 0.7117031], "Rows 18 and 19"),
    "total_rows_inside.xlsx": ("growth ~ rain", 18, [10.09675, 0.7525857], "North Total"),
    "total_then_footnote.csv": ("Umsatz ~ Werbung + Preis", 40, [4004.189, 99.47887, -46.56365], "Summe"),
    "two_digit_years.csv": ("systolic ~ dob", 24, [128.4772, -0.002148394], "to 1994"),
    "percent_format.xlsx": ("sales ~ discount", 20, [18.78399, 0.7091325], "12.5%"),
    "pound_read_as_thai.csv": ("Sales ~ Spend", 20, [27.75487, 0.2831722], "1252"),
    "western_read_as_asian.csv": ("Gewicht ~ Größe", 24, [-91.25185, 0.9604531], "1252"),
    "qualtrics_three_rows.csv": ("Q2 ~ Q1 + Q3", 30, [1.853164, 0.06624917, 0.0008971989], "Lines 2 and 3"),
    "logger_name_rows.dat": ("SoilTC_Avg ~ AirTC_Avg", 24, [1.578997, 0.5648454], "Lines 3 and 4"),
    "surveymonkey_second_row.csv": (
        "`Rate the cycle lanes` ~ `How old are you?` + `Do you cycle to work?`",
        26,
        [1.255239, 0.06932388, 0.1696962],
        "Line 2",
    ),
    "year_names.csv": ("`2020` ~ `2000`", 20, [4.75322, 0.9536872], "names"),
    "durations.csv": ("finish ~ weekly_km", 20, [16800.08, -71.13028], "in seconds"),
    "magnitude_suffix.csv": ("life ~ income", 24, [65.38951, 0.0001751346], "12,300"),
    "flagged_numbers.tsv": ("`2023` ~ `2022`", 23, [0.6755388, 0.8721569], "`6.1 p`"),
    "accounting_dash.csv": ("Orders ~ `Ad spend`", 20, [51.65139, 0.204697], "zero"),
    "labelled_nonanswers.dta": ("wage ~ educ", 28, [4.419397, 2.035868], "Don't know"),
    "period_labels.csv": ("gdp ~ quarter", 20, [-184.4152, 0.01622303], "dates"),
    "r_data_file.rds": ("y ~ x", 15, [6.384609, 0.7904477], ""),
    "short_rows.csv": ("sales ~ temp", 20, [5.590685, 0.7972509], "read as missing"),
    "mixed_blanks.txt": ("births ~ people", 18, [955.1727, 11.67439], "spaces"),
    "toolpak_first_sheet.xlsx": ("sales ~ ads", 14, [4.599891, 0.8101999], "sheet `Sheet1`"),
    "zip_with_readme.zip": ("`2020` ~ `2000`", 20, [6.727935, 0.922232], "also holds"),
}
# The same, once the file's one doubt has been answered with the last word.
ASKED = {
    "hidden_rows.xlsx": ("`yield` ~ nitrogen", 16, [5.033582, 0.8106671], "4 hidden rows", "drop"),
    "short_asian_names.csv": ("`体重` ~ `身長`", 20, [6.970874, 0.7360351], "CP932", "cp932"),
    "nondetect_words.csv": ("urine ~ arsenic", 17, [0.9200631, 1.295801], "bias", "missing"),
    "top_coded.csv": ("bp ~ age", 40, [96.67331, 0.6049691], "`90+`", "limit"),
}


def assert_fits(frame, formula, rows, estimates):
    fit = regress.fit(frame, formula)
    assert fit.design.n == rows
    assert fit.coefficients["estimate"].tolist() == pytest.approx(estimates, rel=4e-6)


@pytest.mark.parametrize("file", SETTLED)
def test_read_rightly_without_asking(file):
    table, (*expected, words) = read_table(MORE / file), SETTLED[file]
    assert_fits(table.frame, *expected)
    assert (words in " ".join(table.notes), table.doubts) == (True, [])


@pytest.mark.parametrize("file", ASKED)
def test_read_rightly_after_one_answer(file):
    table, (*expected, words, answer) = read_table(MORE / file), ASKED[file]
    (doubt,) = (decision for decision in table.decisions if decision.doubtful)
    assert words in table.doubts[0]
    again = read_table(MORE / file, options=table.options.choosing(doubt.option, answer, doubt.column))
    assert_fits(again.frame, *expected)
    assert again.doubts == []


@pytest.mark.parametrize(
    ("file", "formula", "cause"),
    [
        ("uncomputed_formulas.xlsx", "pressure ~ bmi", "never computed.*Excel"),
        ("nondetect_words.csv", "urine ~ arsenic", "bias"),
        ("top_coded.csv", "bp ~ age", "bias"),
    ],
)
def test_no_model_uses_a_column_that_cannot_be_read_yet(file, formula, cause):
    with pytest.raises(RegressError, match=cause):
        regress.fit(read_table(MORE / file).frame, formula)


def test_files_without_a_model():
    frame = read_table(MORE / "words_in_first_row.csv").frame
    assert (list(frame), len(frame)) == (["site", "lead", "zinc"], 6)
    assert list(read_table(MORE / "cover_with_numbers.xlsx").frame) == ["plot", "dose", "yield"]
    low_dose = Preparation(filters=(Filter("dose", "<=", (0.2,)),))
    assert len(prepare(read_table(MORE / "single_precision.dta").frame, low_dose)) == 6
    assert read_table(MORE / "index_column.parquet").frame["year"].tolist() == list(range(2000, 2020))
    assert (read_table(MORE / "long_durations.sav").frame["stay"] / 3600).tolist() == [2, 26, 50, 3.5]
    assert read_table(MORE / "labelled_nonanswers.dta", nonanswers="keep").frame["educ"].max() == 99


def test_codes_for_missing_are_named():
    table = read_table(MORE / "missing_codes.csv")
    assert "`-9999`" in table.doubts[0]
    marked = prepare(table.frame, Preparation(tuple(likely_missing_codes(table.frame))))
    assert_fits(marked, "demand ~ TMAX", 27, [4.847549, 0.813017])


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([3.1, 0, 12.5, 99.9, 7, 0.4, 99.9, 21], [99.9]),
        ([1, 2, 5, 98, 3, 4, 99, 2, 1], [99, 98]),
        ([-999, 20, 31, 9999, 45, 28, 33, *range(20, 45)], [-999, 9999]),
        ([-9, -9, *range(100, 900, 30)], [-9]),
        ([-1, 0, 1, 2, -1, 3, 1], []),
        ([*range(40, 100), 99], []),
        ([92, 95, 99] * 4, []),
    ],
)
def test_likely_codes(values, codes):
    assert [code for _, code in likely_missing_codes(pd.DataFrame({"v": values}))] == codes


def test_copied_rows_are_named_unless_chance_explains_them():
    table = read_table(MORE / "duplicated_rows.csv")
    assert "40 rows are exact copies" in table.doubts[0]
    assert_fits(table.frame.drop(index=duplicated_rows(table.frame)), "y ~ x", 20, [3.925, 0.09474577])
    assert len(duplicated_rows(table.frame[["x", "y"]])) == 40
    assert duplicated_rows(pd.DataFrame({"a": [1, 2, 3] * 20, "b": [0, 1] * 30})).empty


def test_doubts_travel_with_the_bare_frame():
    table = read_table(b"a\tb\tc\n1,234\tx\t1\n5,678\ty\t2\n")
    (doubt,) = doubts_about(table, ["a"])
    assert doubts_about(table.frame[["a", "c"]].dropna(), ["a"]) == [doubt]
    assert doubts_about(table.frame, ["c"]) == doubts_about(pd.DataFrame({"a": [1]}), ["a"]) == []
    assert "hidden" in doubts_about(read_table(MORE / "hidden_rows.xlsx").frame, [])[0].note
