"""Figures as the JSON that plotly.js reads."""

from typing import Any

import msgspec
import numpy as np
from plotly.utils import PlotlyJSONEncoder

from regress.figures.description import describe
from regress.figures.theme import Plot


def as_json(content: Any) -> bytes:
    return msgspec.json.encode(content, enc_hook=_encodable)


def described(plot: Plot) -> dict[str, Any]:
    return plot.to_plotly_json() | {"description": describe(plot)}


def for_template(plot: Plot) -> dict[str, Any]:
    """With its description, and in plain JSON values."""
    return dict(msgspec.json.decode(as_json(described(plot))))


def _encodable(value: Any) -> Any:
    """An array of numbers becomes one of plotly.js's typed arrays, which it reads faster than a list."""
    # Two numbers may be an axis's range, which plotly.js takes only as a list.
    if isinstance(value, np.ndarray) and value.dtype.kind in "fiu" and value.size > 2:
        dtype = value.dtype.str[1:] if value.dtype in (np.uint8, np.float32) else "f8"
        typed = {"dtype": dtype, "bdata": value.astype(f"<{dtype}").tobytes()}
        return typed | ({"shape": ", ".join(map(str, value.shape))} if value.ndim > 1 else {})
    return PlotlyJSONEncoder().default(value)
