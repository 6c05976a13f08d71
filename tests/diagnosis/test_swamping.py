"""Codes and typing errors so large that the fit keeps no digits of the other rows."""

import numpy as np
import pandas as pd
import pytest

import regress
from regress.wording import number


def sound(n=40):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(n, 2)), columns=["x", "z"])
    return frame.assign(y=1 + 2 * frame.x - frame.z + random.normal(size=n))


@pytest.mark.parametrize("rows", [[7], [3, 7, 30]])
@pytest.mark.parametrize(
    ("column", "value"), [("x", 1e8), ("x", -1e11), ("x", 1e20), ("y", 1e13), ("y", 1e36)]
)
def test_wild_cells_are_the_one_finding_and_are_measured_by_a_refit(column, value, rows):
    frame = sound()
    frame.loc[rows, column] = value
    rest = frame.drop(rows)
    beta, (rss,), *_ = np.linalg.lstsq(np.column_stack([rest.x, rest.z, np.ones(len(rest))]), rest.y)
    first, *others = regress.diagnose(regress.fit(frame, "y ~ x + z"))
    assert (first.check, first.level, list(first.rows)) == ("influence", "matters", rows)
    assert f"`{column}`" in first.seen
    assert f"to {number(np.sqrt(rss / (len(rest) - 3)))}," in first.consequence
    assert any(f"to {number(slope)} (" in first.consequence for slope in beta[:2])
    assert list(first.remedies[-1].spec.excluded) == rows
    assert len(others) == 6 and not any(finding.is_remark for finding in others)


def test_a_far_row_on_the_line_swamps_nothing():
    frame = sound()
    frame.loc[7, ["x", "y"]] += [1e8, 2e8]
    assert regress.diagnose(regress.fit(frame, "y ~ x + z"))[0].title == "The slope of `x` rests on row 7"


def test_a_long_tail_is_still_offered_its_log():
    frame = sound(300)
    frame["x"] = np.exp(6 * frame.x)
    findings = regress.diagnose(regress.fit(frame, "y ~ x + z"))
    assert any("log(x)" in remedy.spec.formula for finding in findings for remedy in finding.remedies)
