"""Our pieces of browser code. All of them draw with one copy of plotly.js."""

import json
from pathlib import Path
from typing import Any

import streamlit as st

from regress.server.internals import frontend_modules

# What Streamlit would fetch only when a page first shows one, the most wanted first.
ELEMENTS = (
    *("DataFrame", "Selectbox", "Multiselect", "ButtonGroup", "TextInput", "Checkbox", "Metric", "PageLink"),
    *("NumberInput", "TextArea", "Radio", "DownloadButton", "BidiComponent"),
)


def component(name: str, *scripts: str, **options: Any) -> Any:
    """Not isolated, since plotly's own styles do not reach a shadow root."""
    return st.components.v2.component(name, js=_module(*scripts), isolate_styles=False, **options)


def preload() -> None:
    """Once a visit."""
    call = f"shared.preloaded ??= preload({json.dumps(frontend_modules(ELEMENTS))});"
    st.html(f'<script type="module">{_module("preload.js")}{call}</script>', unsafe_allow_javascript=True)


def _module(*scripts: str) -> str:
    """These files, by their paths from this folder, after the one that all share."""
    paths = [Path(__file__).parent / script for script in ("linked/browser/shared.js", *scripts)]
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)
