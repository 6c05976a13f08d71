"""The boxes in which part of the Spec is typed. What is refused stays in its box, to be corrected."""

from typing import Any, Literal

import streamlit as st

from regress.design.spec import Spec
from regress.ui import session
from regress.ui.model import families
from regress.ui.widgets import bound

FORMULA_HELP = """The pickers write this for you, and follow what you type. Press Enter to fit.

| Type | For |
|---|---|
| `y ~ a + b`, `y ~ . - b` | these covariates; all but `b` |
| `a * b`, `a:b`, `(a + b + c)^2` | with their interaction; it alone; all pairs |
| `log(x)`, `sqrt(x)`, `I(x^2)`, `I(a/b)` | transforms and arithmetic |
| `poly(x, 3)`, `ns(x, 4)`, `factor(x)` | a polynomial; a spline; a number as a category |
| `I(x > 5)`, `I(g == "a")` | 1 where it holds, else 0 |
| `lag(x)`, `diff(x)`, `trend(date)`, `season(date)` | the previous value; the change; years; the month |
| `y ~ x \\| firm + year` | absorbed effects |
| `0 + a`, `` `crop yield` `` | no intercept; a name with spaces |
"""


def formula_box(spec: Spec) -> None:
    bound(
        st.text_input,
        "Formula",
        key="formula",
        value=shown(spec, "formula"),
        change=lambda text: enter("formula", text.strip()),
        placeholder="response ~ covariate + covariate",
        help=FORMULA_HELP,
        autocomplete="off",
    )


def shown(spec: Spec, field: str) -> Any:
    """The Spec's field, or what was typed for it for as long as its refusal is on show."""
    refusal, refused_field, text = st.session_state.get("refused-text", (None, None, None))
    if refused_field == field and refusal is session.visit().refusal:
        return text
    return getattr(spec, field)


def use_formula(text: str) -> bool:
    analysis = session.current()
    return analysis is not None and session.edit(
        **families.for_formula(analysis.table.frame, analysis.spec, text)
    )


def enter(field: Literal["formula", "weights"], text: str | None) -> None:
    if not (use_formula(text or "") if field == "formula" else session.edit(weights=text)):
        st.session_state["refused-text"] = session.visit().refusal, field, text
