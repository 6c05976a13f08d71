"""The variants in one sentence."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from regress import wording
from regress.design.spec import Spec
from regress.diagnosis.robustness.effect import Estimate
from regress.wording import count, number

MOST_NAMED = 2
CAUTION = (
    "The variants share their rows, so they are not independent tests: agreement shows only that these "
    "choices do not decide the answer. Choosing among them by their p-values overstates the evidence."
)

Outcome = Literal["holds", "differs", "reverses"]


class Row(NamedTuple):
    kind: str
    label: str
    phrase: str
    spec: Spec | None
    found: Estimate


def outcome(own: Estimate, other: Estimate, alpha: float) -> Outcome:
    """Whether a variant has the same conclusion, another verdict of its test, or the opposite sign."""
    if own.p_value < alpha and own.estimate * other.estimate < 0:
        return "reverses"
    return "holds" if (own.p_value < alpha) == (other.p_value < alpha) else "differs"


def verdict(own: Estimate, variants: Sequence[Row], alpha: float) -> str:
    if not variants:
        return "No variant of this model could be fitted."
    values = [own.estimate, *(row.found.estimate for row in variants)]
    span, total = _span(min(values), max(values)), len(variants)
    everywhere = (
        f"all {total} variants" if total > 2 else "both variants" if total == 2 else "its one variant"
    )
    # Where there are too many to name, the one that differs most is named.
    variants = sorted(variants, key=lambda row: -abs(row.found.estimate - own.estimate))
    opposed = [row for row in variants if own.estimate * row.found.estimate < 0]
    sign = "Positive" if own.estimate > 0 else "Negative"
    changed = [row for row in variants if (row.found.p_value < alpha) != (own.p_value < alpha)]
    if not own.p_value < alpha:
        signs = "Of either sign in the " + count(total, "variant") if opposed else f"{sign} in {everywhere}"
        if math.isnan(own.p_value):
            return f"{signs}, {span}. The fit itself gives it no test."
        if not changed:
            return f"{signs}, {span}, and never significant, which does not show that there is no effect."
        return f"{signs}, {span}; it is not significant as fitted, but becomes so {_where(changed, total)}."
    if opposed:
        weak = [row for row in changed if row not in opposed]
        also = f", and loses significance {_where(weak, total, only=False)}" if weak else ""
        return (
            f"{sign} in {total - len(opposed)} of {count(total, 'variant')}, {span}; it changes sign "
            f"{_where(opposed, total, only=False)}{also}."
        )
    if not changed:
        return f"{sign} and significant in {everywhere}, {span}."
    return f"{sign} in {everywhere}, {span}; it loses significance {_where(changed, total)}."


def _where(rows: Sequence[Row], total: int, only: bool = True) -> str:
    if len(rows) <= MOST_NAMED:
        return "only " * (only and 2 * len(rows) < total) + wording.listed(row.phrase for row in rows)
    return f"{rows[0].phrase} and in {len(rows) - 1} more"


def _span(low: float, high: float) -> str:
    """With the digits that it takes to tell the ends apart."""
    if math.isclose(low, high, rel_tol=1e-4):
        return f"at {number(low, 3)}"
    digits = wording.digits_apart([low, high], 2)
    return f"from {number(low, digits)} to {number(high, digits)}"
