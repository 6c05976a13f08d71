"""What stands above the tabs: the main statistics, and whatever was decided or deserves a second look."""

import streamlit as st

from regress import wording
from regress.inference.describing import glossary
from regress.inference.describing.codes import coded_number
from regress.inference.describing.notes import scaling_notes
from regress.inference.fit import Fit
from regress.inference.testing.hypotheses import f_name
from regress.tables import Table
from regress.tables.columns import is_identifier
from regress.ui.cache import derived
from regress.ui.model import edits
from regress.ui.model.pickers import use
from regress.ui.text import bullets, message
from regress.wording import quoted, signed

MOST_NOTES = 3


def statistics(fit: Fit) -> None:
    found = fit.statistics
    with st.container(key="headline", horizontal=True, horizontal_alignment="distribute", gap="small"):
        for key in (*glossary.headline_of(fit), *sorted({"aic", "bic"} & set(glossary.statistics_of(fit)))):
            name, meaning = glossary.entry(key, fit)
            if key == "f":
                name = f_name(found.df_model, found.f_df) if found.f >= 0 else name
            value = signed(glossary.formatted(key, getattr(found, key)))
            st.metric(name, value, help=message(meaning), width="content")


def notes(table: Table, fit: Fit) -> None:
    used = {*fit.design.formula.input_columns, *fit.design.formula.response_columns}
    doubts = [d.note for d in table.decisions if d.doubtful and (d.column is None or d.column in used)]
    routine = set(scaling_notes(fit))  # stands under the coefficients, and is no cause for concern
    said = [*(note for note in fit.notes if note not in routine), *derived(_identifiers, fit), *doubts]
    coded = derived(coded_number, fit)
    if not said and not coded:
        return
    with st.container(key="notes", gap="xxsmall"):
        if len(said) > MOST_NOTES + 1:
            said = [*said[:MOST_NOTES], f"{len(said) - MOST_NOTES} more notes are under “Rows”."]
        if said:
            st.markdown(bullets(said) if len(said) > 1 or coded else message(said[0]))
        if coded:
            name, codes = coded
            values = wording.listed(f"{code:.10g}" for code in codes)
            hint = f"{quoted(name)} takes only the values {values}, and is fitted as one slope."
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(bullets([hint]) if said else message(hint))
                st.button(
                    "Treat it as a category",
                    type="tertiary",
                    icon=":material/category:",
                    on_click=use,
                    args=[edits.with_form(fit.design.formula, name, edits.CATEGORY)],
                )


def all_notes(table: Table, fit: Fit) -> list[str]:
    return [*fit.notes, *derived(_identifiers, fit), *(d.note for d in table.decisions if d.doubtful)]


def _identifiers(fit: Fit) -> list[str]:
    frame = fit.design.frame
    names = [name for name in fit.design.formula.covariate_columns if is_identifier(name, frame[name])]
    return [f"{quoted(name)} looks like an identifier, not a measurement." for name in names]
