"""A library table on the page, under the glossary's names and with its explanations."""

from typing import Any

import pandas as pd
import streamlit as st

from regress.diagnosis.doubts import MARK, Doubts
from regress.inference.describing import glossary
from regress.inference.fit import Fit
from regress.ui.text import message
from regress.ui.widgets import number_table


def result_table(
    table: pd.DataFrame, fit: Fit, key: str, first: str, doubts: Doubts | None = None, **options: Any
) -> None:
    """`first` heads the column of row names."""
    names = glossary.headings(table.columns, fit)
    shown = table.set_axis([names.get(name, name) for name in table.columns], axis=1).reset_index(names=first)
    if doubts:  # a column of their own, so that the p-values still sort as numbers
        shown.insert(list(shown).index(names["p_value"]) + 1, MARK, doubts.marks(table.index))
    number_table(
        shown,
        key=key,
        explanations={**glossary.explanations(table.columns, fit), MARK: "The p-value is in doubt."},
        p_values=[names[column] for column in names if column.startswith("p_")],
        hide_index=True,
        row_height=28,
        **{"height": "content" if len(table) <= 15 else 440, **options},
    )
    if doubts:
        st.caption(message(doubts.note))
