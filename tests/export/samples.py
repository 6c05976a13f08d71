"""Analyses that the export tests share."""

import numpy as np
import pandas as pd

from regress import Fit, Table, read_table
from regress.analysis import Analysis
from regress.design.notation import quote_name
from regress.design.spec import Spec
from tests.support import PITFALLS

MARKUP = [
    "</script><script>window.ran=1</script>",
    '<img src="x" onerror="window.ran=1">',
    '=HYPERLINK("x")',
    "<r><t>x</t></r>",
    r"\input{x} 5% & $a_b$ ^^5c",
    "[a](b) | *c* ![d](e)",
    "价格 {{ 7*7 }}",
]


def fitted(analysis):
    return analysis, Fit(analysis.table.frame, analysis.spec)


def pitfall(name, formula, **options):
    return fitted(Analysis(read_table(PITFALLS / f"{name}.csv"), Spec(formula, **options)))


def marked_up():
    """Markup in the file's name, its notes, the columns' names, the levels and the rows' names."""
    random, n = np.random.default_rng(0), 42
    frame = pd.DataFrame({name: random.normal(size=n) for name in MARKUP})
    frame["level"] = np.resize(MARKUP, n)
    frame["name"] = [f"{text}{row}" for row, text in enumerate(frame["level"])]
    frame["secret"] = [f"private-{row}" for row in range(n)]
    formula = f"{quote_name(MARKUP[0])} ~ {' + '.join(map(quote_name, MARKUP[1:]))} + level"
    table = Table(frame.set_axis(frame.index + 1), MARKUP[1], notes=MARKUP)
    return fitted(Analysis(table, Spec(formula, label="name", excluded=(1, 2), cluster="level")))


def large(n=30_000):
    x, noise = np.random.default_rng(0).normal(size=(2, n))
    frame = pd.DataFrame({"x": x, "y": x + noise}, index=range(1, n + 1))
    return fitted(Analysis(Table(frame), Spec("y ~ x")))


AWKWARD_FITS = [
    ("perfect_fit", "fahrenheit ~ celsius"),
    ("leverage_one", "y ~ x + site"),
    ("collinear_sum", "y ~ a + b + total + h"),
    ("no_intercept", "y ~ 0 + x"),
    ("no_intercept", "y ~ 1"),
    ("too_few_rows", "y ~ x1 + x2 + x3 + x4 + x5 + x6"),
]
