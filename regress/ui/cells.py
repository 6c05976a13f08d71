"""Rows of the user's data in a table, as they stand."""

from typing import Any

import pandas as pd
import streamlit as st

from regress.tables import column_kind
from regress.tables.editing.conversion import value_text


def cell_table(frame: pd.DataFrame, *, key: str, **options: Any) -> Any:
    shown = frame.copy(deep=False)
    config: dict[Any, Any] = {"_index": st.column_config.Column("Row")}
    for position, (name, column) in enumerate(frame.items(), 1):
        if isinstance(column.dtype, pd.CategoricalDtype):  # else every level would travel, used or not
            shown[name] = (
                column.cat.remove_unused_categories().map(value_text, na_action="ignore").astype("str")
            )
        elif column_kind(column) == "date" and column.dt.normalize().equals(column):
            config[position] = st.column_config.DateColumn(format="YYYY-MM-DD")
        elif column.dtype.kind == "f" and 0 < column.abs().max() < 0.01:  # four decimals would show zeros
            config[position] = st.column_config.NumberColumn(format="%.4g")
    box = st.container(key=f"table-{key}")
    # Stretched over few columns, a number would stand nearer to the next heading than to its own.
    return box.dataframe(shown, key=key, column_config=config, placeholder="", width="content", **options)
