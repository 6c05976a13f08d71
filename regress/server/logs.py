"""Keeps visitors' data out of a shared server's log: an exception's message often quotes a cell."""

import logging
import traceback
import warnings
from typing import Any


def withhold_messages() -> None:
    """From now on, logs say which kind of error happened and where, but not its text."""
    make_record = logging.getLogRecordFactory()

    def make_discreet_record(*args: Any, **kwargs: Any) -> logging.LogRecord:
        record = make_record(*args, **kwargs)
        if record.exc_info and record.exc_info[1] is not None:
            places = "".join(traceback.format_tb(record.exc_info[2]))
            record.exc_text, record.exc_info = places + _discreet(record.exc_info[1]), None
        record.msg = _discreet(record.msg)
        if isinstance(record.args, tuple):
            record.args = tuple(map(_discreet, record.args))
        return record

    logging.setLogRecordFactory(make_discreet_record)
    warnings.formatwarning = lambda message, category, filename, lineno, line=None: (
        f"{filename}:{lineno}: {category.__name__}\n"
    )


def _discreet(value: Any) -> Any:
    return f"{type(value).__name__} (text withheld)" if isinstance(value, BaseException) else value
