import math

import numpy as np
import pytest

from regress.design.expression import evaluate
from regress.design.notation import parse_expression
from regress.design.response import transform_of

POSITIVE = np.array([0.3, 1.0, 2.5, 7.0])
MIXED = np.array([-0.9, -0.2, 0.4, 3.0])

MONOTONE = [
    *(
        (text, POSITIVE)
        for text in [
            "y",
            "log(y)",
            "log10(y)",
            "sqrt(y)",
            "1/y",
            "I(y^0.5)",
            "I((y^0.25 - 1)/0.25)",
            "I((y^-2 - 1)/-2)",
            "log(10 - y)",
            "I(-1/sqrt(y))",
            "I(100 / (2 * y) / 3 + 1)",
            "I(y^(1/3))",
            "log(log(y + 1))",
            "abs(y)",
        ]
    ),
    *((text, MIXED) for text in ["log1p(y)", "log(y + 1)", "I(y^3)", "exp(-y)", "I(2^y)", "I(0.5^y)", "-y"]),
    *((text, -POSITIVE) for text in ["I(y^2)", "1/y", "abs(y)", "log(-y)", "I(y^-2)"]),
]


def transform(text, values=POSITIVE):
    return transform_of(parse_expression(text), values)


@pytest.mark.parametrize(("text", "y"), MONOTONE)
def test_the_inverse_undoes_the_expression_and_the_jacobian_is_its_slope(text, y):
    def forward(values):
        return evaluate(parse_expression(text), {"y": values}, [])

    found = transform(text, y)
    slope = (forward(y + 1e-6) - forward(y - 1e-6)) / 2e-6
    assert found.inverse(forward(y)) == pytest.approx(y, rel=1e-12)
    assert found.log_jacobian(y) == pytest.approx(np.log(np.abs(slope)).sum(), abs=1e-7)
    assert found.increasing == (slope > 0).all()
    assert found.linear == np.allclose(slope, slope[0])


@pytest.mark.parametrize(
    "text", ["I(y^2)", "abs(y)", "1/y", "I(y / x)", "I(y + exp(y))", "I(0 * y)", "I(1^y)"]
)
def test_some_responses_have_no_way_back(text):
    assert transform(text, MIXED) is None


def test_a_limit_past_the_end_of_the_scale_is_the_end_of_the_scale():
    low, high = np.array([-1.0]), np.array([2.0])
    assert transform("sqrt(y)").interval(low, high) == (0, 4)
    assert transform("1/y").interval(low, high) == (0.5, np.inf)
    assert transform("1/y", -POSITIVE).interval(-high, -low) == (-np.inf, -0.5)
    assert np.isnan(transform("sqrt(y)").inverse(low))


def test_only_a_log_of_the_column_itself_gives_ratios():
    assert transform("log(y)").log_base == math.e
    assert transform("log10(y)").log_base == pytest.approx(10)
    assert transform("log(y + 1)").log_base is None
