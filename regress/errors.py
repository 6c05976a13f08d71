"""The one exception that refuses a user's input."""

from collections.abc import Hashable, Iterable


class RegressError(Exception):
    """A refusal whose message names the cause and the way out.

    Column names and other user text stand in `backticks`. `rows` holds the rows whose exclusion would
    lift the refusal, `column` the column whose reading must be settled, and `way_out` a formula that avoids
    the refusal, with the words for it. A page can offer each.
    """

    def __init__(
        self,
        message: str,
        *,
        rows: Iterable[Hashable] = (),
        column: str | None = None,
        way_out: tuple[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.rows = tuple(rows)
        self.column = column
        self.way_out = way_out
