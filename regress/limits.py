"""The sizes past which Regress refuses at once. An environment variable overrides each."""

import os

from regress.errors import RegressError

DEFAULTS = {
    "REGRESS_MAX_FILE_BYTES": 1_000_000_000,
    "REGRESS_MAX_EXPANSION": 1_000,
    "REGRESS_MAX_ROWS": 20_000_000,
    "REGRESS_MAX_FILE_COLUMNS": 20_000,
    "REGRESS_MAX_MODEL_COLUMNS": 2_000,
    "REGRESS_MAX_MODEL_CELLS": 500_000_000,
    "REGRESS_MAX_STORE_BYTES": 5_000_000_000,
    "REGRESS_MAX_CACHE_BYTES": 2_000_000_000,
    "REGRESS_MAX_IDLE_SECONDS": 1_800,
}


def limit(variable: str) -> int:
    setting = os.environ.get(variable)
    if setting is None:
        return DEFAULTS[variable]
    try:
        return int(float(setting))
    except (ValueError, OverflowError):
        raise RegressError(f"{variable} must be a number, not {setting!r}.") from None
