"""Pinning, unpinning and adopting models, and how a model is told apart from the rest."""

from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from regress import wording
from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.errors import RegressError
from regress.inference import options
from regress.ui import session
from regress.ui.text import message
from regress.wording import quoted

MOST_PINNED = 12
LONGEST_FORMULA = 240


def pin(*specs: Spec) -> None:
    if (analysis := session.current()) is None:
        return
    pinned = tuple(dict.fromkeys([*analysis.pinned, *specs]))
    if len(pinned) > MOST_PINNED:
        session.refuse(RegressError(f"At most {MOST_PINNED} models can be pinned. Unpin one first."))
    elif error := session.problem_with(replace(analysis, spec=specs[-1])):
        session.refuse(RegressError(f"Cannot pin that model. {error}"))
    else:
        session.adopt(replace(analysis, pinned=pinned))


def unpin(spec: Spec) -> None:
    if analysis := session.current():
        session.adopt(replace(analysis, pinned=tuple(other for other in analysis.pinned if other != spec)))


def use(spec: Spec, keep_current: bool = False) -> None:
    """With `keep_current`, the model that gives way is pinned, so that it stays in the comparison."""
    if (analysis := session.current()) is None:
        return
    spec, pinned = session.cleaned_like(analysis.spec, spec), session.pins_cleaned_alike(analysis)
    if keep_current and analysis.spec not in pinned and len(pinned) < MOST_PINNED:
        pinned = (*pinned, analysis.spec)
    session.attempt(replace(analysis, spec=spec, pinned=pinned))


def line(markdown: str) -> DeltaGenerator:
    """A model's description. Gives the place for its buttons, which stay together on a narrow screen."""
    row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    row.markdown(markdown, width="stretch")
    return row.container(horizontal=True, vertical_alignment="center", width="content")


def button(analysis: Analysis, spec: Spec, key: str, before: tuple[Spec, ...] = ()) -> None:
    """Pins or unpins. The models `before` are pinned ahead of this one."""
    pinned = spec in analysis.pinned
    st.button(
        "Unpin" if pinned else "Pin",
        key=key_for(f"un{key}" if pinned else key, spec),
        type="tertiary",
        icon=":material/keep_off:" if pinned else ":material/keep:",
        on_click=lambda: unpin(spec) if pinned else pin(*before, spec),
        width=76,
    )


def key_for(action: str, spec: Spec) -> str:
    """A button's key names its model, so that a late click cannot act on the one that has taken its place."""
    return f"{action}-{hash(spec):x}"


def formula_text(spec: Spec) -> str:
    """As Markdown."""
    return message(quoted(wording.excerpt(spec.formula, LONGEST_FORMULA)))


def settings(spec: Spec, others: list[Spec]) -> str:
    """What the formula does not show, where the models differ in it."""

    parts = list(options.settings(spec, others).values())
    if any(other.preparation != spec.preparation for other in others):  # only a stored analysis has such pins
        parts.append(" ".join(spec.preparation.describe()) or "the data as read")
    return "; ".join(parts)
