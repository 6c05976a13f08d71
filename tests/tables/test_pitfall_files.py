"""The awkward files against R's `lm` on a clean copy of each, to its seven digits."""

import pytest

import regress
from regress.design.spec import Spec
from regress.design.suggest import suggest
from regress.inference.fit import Fit
from regress.tables import Preparation, identifier_columns, read_table
from tests.support import PITFALLS

pytestmark = pytest.mark.usefixtures("either_size")

# file, options, formula, rows used, estimates in order, what the notes must name
CASES = [
    (
        "category_na_none.csv",
        {},
        "sales ~ region + offer",
        14,
        [23.98529, 1.394118, 4.9, -3.808824],
        ["`NA`", "`None`"],
    ),
    (
        "category_case_space.csv",
        {},
        "y ~ x + zone",
        14,
        [5.772295, 0.8054260, 3.406135],
        ["`north` into `North`"],
    ),
    ("dates.csv", {}, "level ~ date", 12, [-2569.900, 0.1320640], ["days since 1970-01-01"]),
    (
        "names_awkward.csv",
        {},
        "`crop yield` ~ .",
        16,
        [4.659815, 0.2908658, 1.099377, 1.440660, 0.6823262, 0.9701350, 1.549907, 0.4460796],
        [],
    ),
    (
        "names_markup.csv",
        {},
        "y ~ .",
        16,
        [6.007999, 0.6132611, 0.8499860, 1.459939, 0.4715411, 1.017724, 1.406371, 0.6093339, 0.8529053],
        [],
    ),
    (
        "names_duplicate.csv",
        {},
        "y ~ .",
        12,
        [7.684431, 0.6141076, 0.7657736, 1.084618],
        ["`temp` in column 3"],
    ),
    (
        "semicolon_decimal_comma.csv",
        {},
        "y ~ dose + temp",
        12,
        [3.524585, 4.279318, 0.1291685],
        ["semicolons", "comma"],
    ),
    (
        "thousands_currency_percent.csv",
        {},
        "revenue ~ visits + discount",
        12,
        [1825.161, 3.025014, 99.17722],
        ["12.5% is read as 12.5"],
    ),
    (
        "ambiguous_comma.txt",
        {},
        "score ~ amount",
        10,
        [22.75707, 0.005658168],
        ["`amount` can be read two ways"],
    ),
    ("ambiguous_comma.txt", {"decimal": ","}, "score ~ amount", 10, [22.75707, 5.658168], ["read as 1.234"]),
    (
        "stray_text.csv",
        {"below_limit": "missing"},
        "y ~ lead",
        13,
        [4.735648, 2.745562],
        ["`<0.01` in row 5"],
    ),
    ("stray_text.csv", {}, "y ~ ratio", 13, [5.608628, 0.7366439], ["`#DIV/0!` in row 10"]),
    (
        "title_rows.csv",
        {},
        "growth ~ light + water",
        12,
        [2.153658, 0.009557105, 0.8873393],
        ["line 4", "Skipped"],
    ),
    ("units_row.csv", {}, "stretch ~ load + temp", 12, [0.3164476, 0.1070852, 0.02599626], ["units"]),
    ("totals_row.csv", {}, "sales ~ staff", 10, [59.62535, 7.254394], ["is the sum of the others"]),
    ("r_write_table.txt", {}, "mass ~ weeks + diet", 12, [3.127883, 1.019282, 2.659641], ["labels each row"]),
    ("offset_table.xlsx", {}, "output ~ speed", 12, [10.84010, 1.953671], ["`Trial`", "`Repeat`", "row 4"]),
    ("offset_table.xlsx", {"sheet": "Repeat"}, "output ~ speed", 9, [15.82219, 0.7703317], []),
    ("utf8_bom.csv", {}, "score ~ hours", 10, [44.63874, 4.551838], []),
    ("utf16_tabs.txt", {}, "rent ~ area + city", 12, [164.2043, 11.74619, 561.4780], ["UTF-16"]),
    ("gbk.csv", {}, "产量 ~ 施肥量 + 地区", 30, [298.2867, 2.036187, 34.82269, -24.11154], ["GB18030"]),
    ("missing_row_identity.csv", {}, "y ~ x", 11, [3.948258, 1.965244], []),
    ("missing_unused_column.csv", {}, "y ~ x", 12, [2.155036, 0.6244712], []),
    ("level_vanishes.csv", {}, "height ~ age + tree", 12, [2.433376, 0.3858682, 3.306114, 5.636632], []),
    ("huge_offset.csv", {}, "temp ~ stamp", 12, [-8.678320e07, 0.05104895], []),
    ("tiny_scale.csv", {}, "y ~ charge + count", 12, [1.655419, 1.502562e13, 7.266740e-07], []),
]


def fitted(file, formula, **options):
    return regress.fit(read_table(PITFALLS / file, **options).frame, formula)


@pytest.mark.parametrize(("file", "options", "formula", "n", "estimates", "named"), CASES)
def test_right_values(file, options, formula, n, estimates, named):
    table = read_table(PITFALLS / file, **options)
    fit = regress.fit(table.frame, formula)
    assert fit.statistics.n == n
    assert fit.coefficients["estimate"].tolist() == pytest.approx(estimates, rel=1e-6)
    assert [words for words in named if words not in " ".join(table.notes)] == []


def test_merged_spellings_can_be_split():
    fit = fitted("category_case_space.csv", "y ~ x + zone", spellings="split")
    assert fit.coefficients["estimate"]["x"] == pytest.approx(0.7996709, rel=1e-6)


def test_na_and_none_can_be_marked_missing():
    frame = read_table(PITFALLS / "category_na_none.csv", na_text="missing").frame
    assert frame["region"].cat.categories.tolist() == ["APAC", "EU"]
    assert frame["offer"].cat.categories.tolist() == ["Coupon"]


def test_the_total_can_be_put_back():
    assert fitted("totals_row.csv", "sales ~ staff").statistics.r_squared == pytest.approx(
        0.7139320, rel=1e-6
    )
    fit = fitted("totals_row.csv", "sales ~ staff", footer="keep")
    assert fit.coefficients["estimate"]["staff"] == pytest.approx(12.47100, rel=1e-6)
    assert fit.statistics.r_squared == pytest.approx(0.9964599, rel=1e-6)


def test_a_cell_below_a_limit_stops_only_the_models_that_use_it():
    with pytest.raises(
        regress.RegressError, match=r"`<0.01` in row 5.*below_limit.*--below-limit"
    ) as refusal:
        fitted("stray_text.csv", "y ~ lead")
    assert refusal.value.column == "lead"
    for choice, value in [("limit", 0.01), ("half", 0.005)]:
        assert read_table(PITFALLS / "stray_text.csv", below_limit=choice).frame["lead"][5] == value


def test_infinity_reaches_the_model_as_infinity():
    with pytest.raises(regress.RegressError, match="infinite in rows 3 and 10"):
        fitted("infinite_values.csv", "y ~ ratio")


def test_codes_can_be_switched_to_a_category_and_the_identifier_is_not_preselected():
    table = read_table(PITFALLS / "numeric_codes.csv")
    assert identifier_columns(table.frame) == ["id"]
    assert "`id` looks like an identifier" in table.notes[0]
    assert suggest(table.frame).formula == "y ~ x + factor(machine)"
    assert Fit(table.frame, Spec("y ~ x + machine")).statistics.r_squared == pytest.approx(
        0.5419895, rel=1e-6
    )
    fit = Fit(
        table.frame,
        Spec("y ~ x + machine", preparation=Preparation(types=(("machine", "category"),))),
    )
    assert fit.coefficients["estimate"].tolist() == pytest.approx(
        [10.78413, 0.9106831, 6.079299, 0.2349563], rel=1e-6
    )


def test_names_stay_as_written():
    assert list(read_table(PITFALLS / "names_duplicate.csv").frame) == ["y", "temp", "temp_2", "temp.1"]
    for file in ("names_awkward.csv", "names_markup.csv"):
        first_line = (PITFALLS / file).read_text(encoding="utf-8").splitlines()[0]
        assert list(read_table(PITFALLS / file).frame) == first_line.split(",")
    assert read_table(PITFALLS / "utf16_tabs.txt").frame["city"].cat.categories.tolist() == ["Köln", "Zürich"]
