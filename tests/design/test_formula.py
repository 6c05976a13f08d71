import contextlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import regress
from regress import RegressError
from regress.design.formula import parse_formula, term_label
from regress.design.notation import parse_expression, quote_name, write
from regress.design.syntax import Name

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(RNG.uniform(1, 2, (60, 4)), columns=["y", "a", "b", "income"]).assign(
    g=list("pqr") * 20, k=2.0
)


@pytest.mark.parametrize(
    ("right", "terms", "intercept"),
    [  # as R's terms() gives them
        ("a*b*c", "a b c a:b a:c b:c a:b:c", True),
        ("(a + b + c)^2", "a b c a:b a:c b:c", True),
        ("(a + b)**5", "a b a:b", True),
        ("b:a + c + a", "c a b:a", True),
        ("a:b + b:a + a", "a a:b", True),
        ("a*b - a:b", "a b", True),
        ("(a + b):c", "a:c b:c", True),
        (". - b", "a c", True),
        (".^2 - a:c", "a b c a:b b:c", True),
        ("0 + a", "a", False),
        ("a - 1", "a", False),
        ("-1 + a", "a", False),
        ("a + -1", "a", False),
        ("0 + a + 1", "a", True),
        ("1", "", True),
        ("soil.ph + .x + 温度 + आय", "soil.ph .x 温度 आय", True),
    ],
)
def test_expansion(right, terms, intercept):
    formula = parse_formula(f"y ~ {right}", lambda: ["a", "y", "b", "c"])
    assert ([term_label(term) for term in formula.terms], formula.intercept) == (terms.split(), intercept)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ incom", "no column `incom`; did you mean `income`"),
        ("y ~ INCOME", "did you mean `income`"),
        ("y ~ a - incom", "did you mean `income`"),
        ("y ~ lg(a)", "no function `lg`. Formulas know these: log, log2"),
        ("y ~ a^2", r"write `I\(a\^2\)`"),
        ("y ~ a/b", r"write `I\(a/b\)`"),
        ("y ~ 2*a", r"inside `I\(\)`"),
        ("y ~ a b", "backticks"),
        ("y ~ (a + b", "ends too early"),
        ("y ~ `a", "never closed"),
        ("y = a", "a `~`"),
        ("~ a", "a `~`"),
        ("y ~ a + (1 | g)", "no random effects"),
        ("y ~ a | log(b)", "list the columns to absorb"),
        ("y ~ a + a*a", r"write `I\(a\^2\)`"),
        ("y ~ a:b:a", r"write `I\(a\^2\)`"),
        ("y ~ a > 1", r"inside `I\(\)`"),
        ("y ~ I(a & b)", "join comparisons"),
        ("y ~ bs(a)", "no function `bs`. Formulas know"),
        ('y ~ "a"', "backticks, not quotes"),
        ("y ~ lag(a, -1)", r"Write `lag\(x\)`"),
        ("y ~ month(a)", "needs dates"),
        ("y ~ y + a", "is the response"),
        ("y ~ 0", "neither"),
        ("y ~ poly(a)", "degree"),
        ("y ~ poly(a, 999999999)", "degree"),
        ("y ~ log(a, 3)", "one argument"),
        ("y ~ I(9^9^9^9 * a)", "undefined"),
        ("y ~ __import__(os)", "no function"),
        ("y ~ I(__import__('os').getpid())", "cannot have"),
        ("y ~ a.__class__", "no column"),
        ("y ~ " + "(" * 500 + "a" + ")" * 500, "nests"),
        ("y ~ " + "-" * 5000 + "a", "nests"),
        ("y ~ " + "*".join(f"x{i}" for i in range(60)), "limit of 2,000"),
        ("y ~ (" + "+".join(f"x{i}" for i in range(1500)) + ")^1000000", "limit of 2,000"),
        ("y ~ " + "a+" * 200_000, "characters"),
    ],
    ids=lambda text: text[:30],
)
def test_refusals(formula, message):
    with pytest.raises(RegressError, match=message):
        regress.fit(FRAME, formula)


def test_arithmetic_has_the_usual_precedence():
    a, b = FRAME.a, FRAME.b
    model = regress.fit(FRAME, "y ~ I(-a^2 + 2^-b^2/4*a - (a - b)/a/b)")
    np.testing.assert_allclose(
        model.design.matrix({})[:, 1], -(a**2) + 2 ** -(b**2) / 4 * a - (a - b) / a / b
    )


def test_dot_skips_row_names_and_weights():
    model = regress.fit(
        FRAME.assign(name=[f"n{i}" for i in range(60)]), "log(y) ~ . - g - k", weights="income"
    )
    assert model.coefficients.index.tolist() == ["Intercept", "a", "b"]
    assert len(model.notes) == 2


def test_levels_sort_as_in_a_dictionary():
    frame = FRAME.assign(g=["zebra", "Émeu", "ant", "Bee"] * 15)
    assert regress.fit(frame, "y ~ g").coefficients.index[1:].tolist() == ["g[Bee]", "g[Émeu]", "g[zebra]"]


@given(st.text())
def test_any_name_can_be_written(name):
    assert parse_expression(quote_name(name)) == Name(name)


def nested(inner):
    operators = st.sampled_from(["+", "+", "-", "*", ":", "/", "^"])
    calls = st.sampled_from(
        [
            "({})",
            "log({})",
            "I({})",
            "exp({})",
            "factor({})",
            "poly({}, 2)",
            "poly({}, 3, raw=TRUE)",
            "I({}^2)",
            "-{}",
        ]
    )
    return st.builds("{} {} {}".format, inner, operators, inner) | st.builds(str.format, calls, inner)


expressions = st.recursive(
    st.sampled_from(["a", "b", "a", "b", "g", "k", ".", "0", "1", "2", "1e308"]), nested, max_leaves=8
)


@given(expressions)
def test_writing_a_tree_back_keeps_it(text):
    tree = parse_expression(text)
    assert parse_expression(write(tree)) == tree


@settings(max_examples=400)
@given(expressions, st.sampled_from(["none", "zscore"]))
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_formula_fits_as_lstsq_does_or_is_refused(right, scaling):
    with contextlib.suppress(RegressError):
        model = regress.fit(FRAME, f"y ~ {right}", scaling=scaling)
        assert regress.fit(FRAME, model.design.formula.text).coefficients.shape == model.coefficients.shape
        assert len(model.vif) == len(model.design.formula.terms) and isinstance(model.notes, list)
        assert model.crosscheck().agrees


@settings(max_examples=300)
@given(st.text("yabg~+-*:^/().,`\\=I 012", max_size=25) | st.text(max_size=10))
def test_any_text_is_a_formula_or_is_refused(text):
    with contextlib.suppress(RegressError):
        assert regress.fit(FRAME, f"y ~ {text}").statistics.n == 60
