"""How this process serves the dashboard. `regress` sets it; under `streamlit run` the defaults hold."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from regress.analysis import Analysis


def default_data_dir() -> Path:
    from platformdirs import user_data_path

    return Path(os.environ.get("REGRESS_DATA_DIR") or user_data_path("regress", appauthor=False))


@dataclass
class Settings:
    data_dir: Path = field(default_factory=default_data_dir)
    public_url: str | None = None  # where visitors find the dashboard behind a proxy, with no final slash
    open_browser: bool | None = None  # None follows Streamlit's `server.headless`
    opening: "Analysis | None" = None  # from `regress FILE FORMULA`: what a member's new visit starts with
    examples: "Mapping[str, Analysis]" = field(default_factory=dict)  # a course's, for every visitor
    sign_in: bool = False  # decided once, at the start, from secrets.toml


current = Settings()
