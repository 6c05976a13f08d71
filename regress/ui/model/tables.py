"""A library table on the page, under the glossary's names and with its explanations."""

from typing import Any

import pandas as pd

from regress.inference.describing import glossary
from regress.inference.fit import Fit
from regress.ui.widgets import number_table


def result_table(table: pd.DataFrame, fit: Fit, key: str, first: str, **options: Any) -> None:
    """`first` heads the column of row names."""
    names = glossary.headings(table.columns, fit)
    shown = table.rename(columns=names).rename_axis(first).reset_index()
    number_table(
        shown,
        key=key,
        explanations=glossary.explanations(table.columns, fit),
        p_values=[names[column] for column in names if column.startswith("p_")],
        hide_index=True,
        row_height=28,
        **{"height": "content" if len(table) <= 15 else 440, **options},
    )
