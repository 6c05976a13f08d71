"""The response, covariates, transforms and interactions: the formula, for those who would rather click."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from regress.design.build import formula_of
from regress.design.formula import Formula, term_text
from regress.design.levels import is_category
from regress.design.spec import Spec
from regress.diagnosis.search.response_kinds import has_two_values
from regress.errors import RegressError
from regress.inference.fit import Fit
from regress.server.turns import is_crowded
from regress.ui import session
from regress.ui.model import absorbing, edits, families, typed
from regress.ui.widgets import bound
from regress.wording import count

MOST_ANSWERS = 7


def show(frame: pd.DataFrame, spec: Spec, fit: Fit | None) -> Formula | None:
    """Gives the formula, if there is one and the further options are to be drawn."""
    formula = fit.design.formula if fit else _readable(frame, spec)
    kinds = {str(name): _kind(frame, str(name), dtype) for name, dtype in frame.dtypes.items()}
    responses = [name for name, kind in kinds.items() if kind != "category" or _has_few_levels(frame[name])]
    _response(formula, responses, spec, fit)
    if formula is None:
        return None
    _covariates(formula, kinds)
    # It folds away what follows on a crowded server, and through style.css on a narrow screen.
    if not st.toggle("More options", key="more-options", persist_state="session") and is_crowded():
        return None
    focus = _form(formula, kinds)
    if fit is not None:
        _references(fit, focus)
    _interactions(formula, focus)
    absorbing.picker(formula, kinds)
    return formula


def use(formula: Formula) -> None:
    typed.use_formula(formula.text)


def _has_few_levels(cells: pd.Series) -> bool:
    """With more than two it is refused, in words that say how to get to two or to score them."""
    return cells.iloc[:200].nunique() <= MOST_ANSWERS


def _readable(frame: pd.DataFrame, spec: Spec) -> Formula | None:
    """A formula that cannot be fitted still shows in the pickers, so that they can mend it."""
    try:
        return formula_of(frame, spec) if spec.formula else None
    except RegressError:
        return None


def _kind(frame: pd.DataFrame, name: str, dtype: object) -> str:
    # The type usually decides, which avoids fetching each column of a wide table.
    if (code := getattr(dtype, "kind", "O")) in "fiuM":
        return "date" if code == "M" else "number"
    return "category" if is_category(frame[name]) else "number"


def pair() -> Sequence[DeltaGenerator]:
    return st.columns([3, 2], gap="xsmall", vertical_alignment="bottom", wrap=False)


def _response(formula: Formula | None, numbers: list[str], spec: Spec, fit: Fit | None) -> None:
    name = formula.response_columns[0] if formula else None
    left, right = pair()
    with left:
        bound(
            st.selectbox,
            "Response",
            key="response",
            value=name,
            change=lambda chosen: use(edits.with_response(formula, chosen)),
            options=numbers if name is None or name in numbers else [name, *numbers],
            placeholder="Choose a column" if numbers else "No numeric column",
        )
    if formula is not None and name is not None:
        with right:
            _response_form(formula, name, spec, fit)


def _response_form(formula: Formula, name: str, spec: Spec, fit: Fit | None) -> None:
    """Least squares on some scale of the response, or another kind of model."""
    known, form = edits.transforms(name), edits.response_form(formula)
    if fit and has_two_values(fit.design.response):
        known, form = {}, families.LEAST_SQUARES
    known.setdefault(form, formula.response)

    def change(chosen: str) -> None:
        if chosen in families.MODELS:
            session.edit(**families.MODELS[chosen])
        else:
            session.edit(
                **families.to_least_squares(spec) | {"formula": replace(formula, response=known[chosen]).text}
            )

    bound(
        st.selectbox,
        "Transform of the response, or kind of model",
        key="response-form",
        value=families.chosen(spec) or form,
        change=change,
        options=[*known, *families.offered(fit.design if fit else None, spec)],
        label_visibility="collapsed",
    )


def _covariates(formula: Formula, kinds: dict[str, str]) -> None:
    chosen = formula.covariate_columns
    offered = [name for name in kinds if name not in formula.response_columns]

    def change(names: list[str]) -> None:
        if added := [name for name in names if name not in chosen]:
            st.session_state["focus-on"] = added[-1]
        use(edits.with_covariates(formula, names))

    bound(
        st.multiselect,
        "Covariates",
        key="covariates",
        value=chosen,
        change=change,
        options=list(dict.fromkeys([*offered, *chosen])),
        format_func=lambda name: name if kinds.get(name, "number") == "number" else f"{name} ({kinds[name]})",
        placeholder="Choose numbers or categories",
    )


def _form(formula: Formula, kinds: dict[str, str]) -> str | None:
    """Gives the covariate that is in focus."""
    names = formula.covariate_columns
    if not names:
        return None
    focus = st.session_state.get("focus-on")
    focus = focus if focus in names else names[0]
    left, right = pair()
    with left:
        bound(
            st.selectbox,
            "Transform a covariate",
            key="focus",
            value=focus,
            change=lambda name: st.session_state.update({"focus-on": name}),
            options=names,
        )
    fixed = kinds.get(focus) == "category"
    form = edits.CATEGORY if fixed else edits.form_of(formula, focus)
    with right:
        bound(
            st.selectbox,
            "How it enters the model",
            key="form",
            value=form,
            change=lambda chosen: use(edits.with_form(formula, focus, chosen)),
            options=list(dict.fromkeys([*edits.forms(focus), form])),
            disabled=fixed,
            label_visibility="collapsed",
        )
    return focus


def _references(fit: Fit, focus: str | None) -> None:
    # Each has its levels, and then its reference. That of a two-level response counts as 0.
    categories = {one.label: (one.levels, one.levels[one.reference]) for one, _ in fit.design.categories}
    if levels := fit.design.response_levels:
        categories[fit.design.response_label] = tuple(sorted(levels)), levels[0]
    if not categories:
        return
    name = st.session_state.get("reference-on")
    name = name if name in categories else focus if focus in categories else next(iter(categories))
    levels, reference = categories[name]
    left, right = pair()
    with left:
        bound(
            st.selectbox,
            "Reference level",
            key="reference-of",
            value=name,
            change=lambda chosen: st.session_state.update({"reference-on": chosen}),
            options=list(categories),
            help="The level that a category's other levels are compared with. The fit does not depend on it.",
        )
    with right:
        bound(
            st.selectbox,
            f"The reference among its {count(len(levels), 'level')}",
            key="reference",
            value=reference,
            change=lambda level: session.edit(
                references=tuple((dict(fit.spec.references) | {name: level}).items())
            ),
            options=levels,
            label_visibility="collapsed",
        )


def _interactions(formula: Formula, focus: str | None) -> None:
    offered = {term_text(term): term for term in edits.possible_interactions(formula, focus)}
    if not offered:
        return
    many = len(formula.factors) > edits.MOST_FOR_ALL_PAIRS
    bound(
        st.multiselect,
        "Interactions",
        key="interactions",
        value=[term_text(term) for term in edits.interactions(formula)],
        change=lambda texts: use(edits.with_interactions(formula, [offered[text] for text in texts])),
        options=list(offered),
        format_func=lambda text: " × ".join(factor.label for factor in offered[text]),
        placeholder="None",
        help="Lets the slope of one covariate depend on another."
        + (" The pairs on offer are those of the covariate under “Transform a covariate”." if many else ""),
    )
