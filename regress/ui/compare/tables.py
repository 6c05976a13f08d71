"""Tables of models, in which a star marks the best value of each criterion."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from regress.inference.describing import glossary
from regress.ui.widgets import number_table
from regress.wording import signed


def criteria_table(
    leading: pd.DataFrame,
    models: pd.DataFrame,
    keys: Sequence[str],
    best: Mapping[str, Collection[Hashable]],
    key: str,
    uncentred: Collection[Hashable],
    config: Mapping[str, Any] | None = None,
) -> None:
    """`leading` holds the columns that name the models, on the same index. `uncentred` have no intercept."""
    shown, columns = leading.copy(), dict(config or {})
    for criterion in keys:
        name, meaning = glossary.entry(criterion)
        shown[name] = [
            ("★ " if model in best.get(criterion, ()) else "")
            + signed(glossary.formatted(criterion, value))
            + (" (uncentred)" if criterion.endswith("r_squared") and model in uncentred else "")
            for model, value in models[criterion].items()
        ]
        columns[name] = st.column_config.TextColumn(help=meaning, alignment="right")
    number_table(shown, key=key, column_config=columns, hide_index=True)
