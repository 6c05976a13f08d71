"""Choosing candidates, and adopting one of the models that the search finds among them."""

from dataclasses import dataclass, field, replace

import pandas as pd
import streamlit as st

from regress import wording
from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.errors import RegressError
from regress.figures.search import criterion_plots
from regress.inference.describing import glossary
from regress.inference.describing.notes import SELECTION_WARNINGS
from regress.inference.fit import Fit
from regress.inference.selection.pool import pool_formula, term_pool
from regress.inference.selection.search import MOST_EXACT_TERMS, Found, winners
from regress.inference.selection.search_error import SearchError, search_error
from regress.ui.cache import derived, fit_of
from regress.ui.compare import pins
from regress.ui.compare.running import searched
from regress.ui.compare.tables import criteria_table
from regress.ui.text import message
from regress.ui.widgets import bound, chart, working
from regress.wording import count


@dataclass
class Choice:
    """The candidates. They are kept while the current model is `start` or one that the search found."""

    start: tuple[str, Spec]
    options: list[str]
    terms: list[str]
    pairs: bool = False
    adopted: set[Spec] = field(default_factory=set)


def show(analysis: Analysis, fit: Fit) -> None:
    fit.estimates.require("search")
    choice = _candidates(analysis, fit)
    if not choice.terms:
        st.info("Choose the terms to search among.")
        return
    spec = replace(analysis.spec, formula=pool_formula(fit, choice.terms, choice.pairs), scaling="none")
    try:
        found = searched(analysis.table, spec)
    except RegressError as error:
        raise RegressError(f"These candidates cannot be searched together. {error}") from None
    specs = [
        analysis.spec
        if formula == fit.design.formula.text
        else replace(analysis.spec, formula=formula, chosen_by="search", chosen_from=spec.formula)
        for formula in found.models["formula"]
    ]
    _winners(analysis, choice, found, specs)
    honest = st.empty()
    reminder = st.warning if analysis.spec.chosen_by == "search" else st.caption
    reminder(SELECTION_WARNINGS["search"])
    for place, (name, plot) in zip(st.columns(4), criterion_plots(found.models).items(), strict=True):
        with place:
            chart(plot, f"criterion-{name}")
    with honest, working("Repeating the search without each fold"):  # last, since it takes longest
        errors = derived(search_error, fit_of(analysis.table, spec), found.exact)
    honest.markdown(message(_to_expect(found, errors)))
    found = replace(found, models=found.models.assign(cv_rmse=errors.at(found.models["size"].to_numpy())))
    _table(analysis, choice, found, specs, fit.statistics.centred)
    st.caption(message(_method(fit, found)))


def _to_expect(found: Found, errors: SearchError) -> str:
    by_aic, by_bic = (wording.number(errors.by_criterion[key], 3) for key in ("aic", "bic"))
    return (
        f"On new rows, expect an error of {by_aic} from the choice by AIC and {by_bic} from that by BIC. "
        f"That is with the whole search repeated in {errors.folds}. The least leave-one-out error, "
        f"{wording.number(found.models['loo_rmse'].min(), 3)}, is that of rows which helped to choose."
    )


def _candidates(analysis: Analysis, fit: Fit) -> Choice:
    choice: Choice | None = st.session_state.get("search-choice")
    digest, spec = analysis.table.digest, analysis.spec
    if choice is None or choice.start[0] != digest or spec not in {choice.start[1], *choice.adopted}:
        pool = derived(term_pool, fit)
        chosen = [term for term, suggested in pool.items() if suggested]
        choice = st.session_state["search-choice"] = Choice((digest, spec), list(pool), chosen)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bound(
            st.multiselect,
            "Candidate terms",
            key="candidates",
            value=choice.terms,
            change=lambda terms: setattr(choice, "terms", terms),
            options=choice.options,
            wrap=True,
            help="A category or a polynomial enters whole, and an interaction only with its parts.",
        )
        bound(
            st.toggle,
            "Two-way interactions",
            key="pairs",
            value=choice.pairs,
            change=lambda pairs: setattr(choice, "pairs", pairs),
        )
    return choice


def _adopt(choice: Choice, spec: Spec) -> None:
    pins.use(spec)
    choice.adopted.add(spec)


def _winners(analysis: Analysis, choice: Choice, found: Found, specs: list[Spec]) -> None:
    criteria_of: dict[int, list[str]] = {}
    for criterion, model in winners(found.models).items():
        criteria_of.setdefault(model, []).append(criterion)
    with st.container(border=True, gap="xsmall", key="winners"):
        for model, criteria in criteria_of.items():
            spec = specs[model]
            names = wording.listed(map(glossary.in_a_sentence, criteria))
            with pins.line(f"**Best by {names}** &nbsp; {pins.formula_text(spec)}"):
                in_use = spec == analysis.spec
                st.button(
                    "In use" if in_use else "Use this model",
                    key=f"adopt-{criteria[0]}",
                    on_click=_adopt,
                    args=(choice, spec),
                    disabled=in_use,
                    width=140,
                )
                pins.button(analysis, spec, f"pin-{criteria[0]}")


def _table(analysis: Analysis, choice: Choice, found: Found, specs: list[Spec], centred: bool) -> None:
    models = found.models
    # The keys name this list of models, so that a late click on an earlier list is dropped.
    use_key, pin_key = (f"{action}-row-{hash(tuple(models['formula'])):x}" for action in ("use", "pin"))

    def toggle_pin() -> None:
        click = st.session_state[pin_key]
        (pins.unpin if click["label"] == "Unpin" else pins.pin)(specs[click["row"]])

    leading = pd.DataFrame(
        {
            "Use": ["In use" if spec == analysis.spec else "Use" for spec in specs],
            "Pin": ["Unpin" if spec in analysis.pinned else "Pin" for spec in specs],
            "Size": models["size"],
            "Terms": models["terms"].map(" + ".join),
        }
    )
    config = {
        "Use": st.column_config.ButtonColumn(
            "",
            width=70,
            key=use_key,
            on_click=lambda: _adopt(choice, specs[st.session_state[use_key]["row"]]),
        ),
        "Pin": st.column_config.ButtonColumn("", width=70, key=pin_key, on_click=toggle_pin),
        "Terms": st.column_config.TextColumn(width="large", help="Double-click a cell to see all of it."),
    }
    best = {criterion: [model] for criterion, model in winners(models).items()}
    best["cv_rmse"] = [int(models["cv_rmse"].argmin())]
    keys = ["rank", "r_squared", "adj_r_squared", "aic", "bic", "cp", "loo_rmse", "cv_rmse"]
    criteria_table(leading, models, keys, best, "subsets", () if centred else models.index, config)


def _method(fit: Fit, found: Found) -> str:
    terms = count(found.candidates, "term")
    if found.exact:
        text = f"An exact search of {terms}: no other subset of the same size fits better."
    elif found.candidates > MOST_EXACT_TERMS:
        text = (
            f"A stepwise search, forward and backward, because {terms} are more than the {MOST_EXACT_TERMS} "
            "that an exact one takes. It can miss the best model."
        )
    else:
        text = f"An unfinished search of {terms}."
    if not found.models["best_of_size"].all():
        text += " A second model of one size has fewer coefficients, and is the best by AIC or BIC."
    text += f" Every model is fitted to the same {count(found.n, 'row')}"
    if found.n != fit.design.n:
        return f"{text}, those in which no candidate is missing; the current model has {fit.design.n:,}."
    return f"{text}."
