"""A figure as the JSON that plotly.js reads. `Figure.to_json` copies and inspects every value first."""

from typing import Any

import msgspec
import numpy as np
import plotly.graph_objects as go
from _plotly_utils.utils import to_typed_array_spec  # type: ignore[import-untyped]
from plotly.utils import PlotlyJSONEncoder


def contents(figure: go.Figure) -> dict[str, Any]:
    """The figure's own traces and layout, not copies: never change them."""
    return {"data": figure._data, "layout": figure._layout}


def as_json(content: dict[str, Any]) -> bytes:
    return msgspec.json.encode(content, enc_hook=_plain)


def _plain(value: Any) -> Any:
    # Two numbers may be an axis's range, which plotly.js takes only as a list.
    if isinstance(value, np.ndarray) and value.dtype.kind in "fiu" and value.size > 2:
        packed = to_typed_array_spec(value)
        return packed if isinstance(packed, dict) else value.tolist()
    return PlotlyJSONEncoder().default(value)
