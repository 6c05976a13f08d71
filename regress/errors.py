"""The one exception that refuses a user's input."""

from collections.abc import Hashable, Iterable


class RegressError(Exception):
    """A refusal whose message names the cause and the way out.

    Column names and other user text stand in `backticks`. `rows` holds the rows whose exclusion would
    lift the refusal, and `column` the column whose reading must be settled, so a page can offer either.
    """

    def __init__(self, message: str, *, rows: Iterable[Hashable] = (), column: str | None = None) -> None:
        super().__init__(message)
        self.rows = tuple(rows)
        self.column = column
