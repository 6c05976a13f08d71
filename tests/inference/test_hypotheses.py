import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import regress
from regress.inference.testing.functions import FunctionReader
from tests.inference.r_grid import agree, fit_of, frame, over_cases
from tests.support import PITFALLS, plain_csv


@pytest.fixture(scope="module")
def fit():
    data = frame("duncan").rename(columns={"education": "years at school"})
    return regress.fit(data, "prestige ~ log(income) * type + `years at school` + I(income - 3)")


@over_cases("errors")
def test_agreement_with_linear_hypothesis(case):
    for errors, found in case["errors"].items():
        fit = fit_of(case, errors)
        names = fit.design.names
        result = fit.test(f"{names[1]} = {names[-1]}", f"{names[0]} / 2 + 3 * {names[-2]} = 2")
        agree(result.table.drop(columns="null_value"), found["functions"])
        agree([result.f, result.p_value], found["joint"])


@pytest.mark.parametrize(
    ("text", "weights", "value"),
    [
        ("type[prof] = type[wc]", {"type[prof]": 1, "type[wc]": -1}, 0),
        ("type[prof]-type[wc]==2", {"type[prof]": 1, "type[wc]": -1}, 2),
        ("2 log(income) + 1 = 4", {"log(income)": 2}, 3),
        ("(Intercept) + 1e2*years at school", {"Intercept": 1, "years at school": 100}, 0),
        ("−(`years at school` − `type[wc]`) / 4", {"years at school": -0.25, "type[wc]": 0.25}, 0),
        ("type[wc]:log(income) - log(income)", {"log(income):type[wc]": 1, "log(income)": -1}, 0),
        ("I(income - 3) + I(income-3) = -1", {"I(income - 3)": 2}, -1),
    ],
)
def test_ways_of_writing_a_function(fit, text, weights, value):
    (row,) = fit.test(text).table.itertuples()
    agree(row.estimate, sum(fit.coefficients.loc[name, "estimate"] * w for name, w in weights.items()))
    assert row.null_value == value


@pytest.mark.parametrize("file", ["names_awkward.csv", "names_markup.csv"])
def test_every_name_can_be_typed(file):
    data = plain_csv(PITFALLS / file)
    response = "y" if "y" in data else "crop yield"
    others = [name for name in data if name != response]
    data = data.rename(columns={others[0]: "2", others[1]: "a == b"})
    fit = regress.fit(data, f"`{response}` ~ .")
    reader = FunctionReader(fit.design.layout)
    result = fit.test(*map(reader.spelling, fit.design.names))
    agree(result.table.iloc[:, :6], fit.coefficients.iloc[:, :6])


def test_a_chain_and_its_repeats_are_one_joint_test(fit):
    chain = fit.test("type[prof] = type[wc] = 1")
    repeated = fit.test("type[prof] = 1", "type[wc] = 1", "type[prof] = type[wc]", "2 * type[wc] = 2")
    assert chain.df == repeated.df == 2
    agree(chain.f, repeated.f)


def test_only_estimable_functions_have_an_answer():
    data = plain_csv(PITFALLS / "collinear_sum.csv")
    aliased = regress.fit(data, "y ~ a + b + total + h")
    table = aliased.test("a + total", "a - b", "h").table
    np.testing.assert_allclose(table["estimate"], [1.907431, 1.907431 + 1.123045, 0.5800872], rtol=1e-6)
    np.testing.assert_allclose(table["std_error"].iloc[2], 0.1089764, rtol=1e-6)
    for text in ("a", "total = 0", "a + b"):
        with pytest.raises(regress.RegressError, match=r"not estimable.*`a`, `b` and `total`"):
            aliased.test("h", text)


@pytest.mark.parametrize(
    ("texts", "said"),
    [
        ((), "from 1 to"),
        (("type[prf] = 0",), r"did you mean `type\[prof\]`"),
        (("type[prof] * type[wc]",), "not linear"),
        (("1 / type[wc]",), "not linear"),
        (("type[wc] / 0",), "divides by zero"),
        (("type[wc] =",), "cannot be read"),
        (("type[wc] = type[wc]",), "says nothing"),
        (("type[wc] = 1", "2 * type[wc] = 3"), "contradicts"),
        (("__import__('os')",), "no coefficient"),
        ((["type[wc]"],), "as text"),
    ],
)
def test_refusals(fit, texts, said):
    with pytest.raises(regress.RegressError, match=said):
        fit.test(*texts)


PIECES = [
    *"+-*/()=` :[]^.\\",
    "2",
    "0",
    "1e308",
    "type[wc]",
    "log(income)",
    "Intercept",
    "years at school",
    "b1",
]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=9).map("".join), min_size=1, max_size=3))
def test_any_text_is_answered_or_refused(fit, texts):
    with contextlib.suppress(regress.RegressError):
        assert fit.test(*texts).df >= 1
