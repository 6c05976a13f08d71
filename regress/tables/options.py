"""Every override of what the reader would decide by itself. None always means "work it out"."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from regress.errors import RegressError
from regress.wording import no_such

Choice = str | int

# The options that take one of a few words. The command line builds its flags from this.
CHOICES: dict[str, tuple[str, ...]] = {
    "decimal": (".", ","),
    "under_header": ("data", "names", "units"),
    "footer": ("drop", "keep"),
    "date_order": ("dmy", "mdy", "ymd"),
    "below_limit": ("limit", "half", "missing"),
    "na_text": ("missing", "keep"),
    "stray_text": ("missing", "keep"),
    "spellings": ("merge", "split"),
    "value_labels": ("labels", "codes"),
}
PER_COLUMN = ("decimal", "date_order", "below_limit", "na_text", "stray_text", "spellings", "value_labels")


@dataclass(frozen=True)
class ReadOptions:
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None  # one character or a word such as `tab`; a space means any run of blanks
    decimal: Literal[".", ","] | None = None
    header_row: int | None = None  # the line or sheet row of the names, from 1; 0 if there are none
    under_header: Literal["data", "names", "units"] | None = None  # what the next line holds
    footer: Literal["drop", "keep"] | None = None  # totals and remarks under the table
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    below_limit: Literal["limit", "half", "missing"] | None = None  # what stands in for "<0.01"
    na_text: Literal["missing", "keep"] | None = None  # NA, null and the like in a text column
    stray_text: Literal["missing", "keep"] | None = None  # words in a number or date column
    spellings: Literal["merge", "split"] | None = None  # "north" beside "North"
    value_labels: Literal["labels", "codes"] | None = None  # of SPSS, Stata and SAS files
    columns: tuple[tuple[str, str, str], ...] = ()  # (column, option, choice), ahead of the above

    def __post_init__(self) -> None:
        for _, option, _ in self.columns:
            if option not in PER_COLUMN:
                raise RegressError(no_such("column option", option, PER_COLUMN))
        general = [("", option, getattr(self, option)) for option in CHOICES]
        for _, option, choice in (*general, *self.columns):
            if choice is not None and choice not in CHOICES[option]:
                raise RegressError(no_such(f"choice for `{option}` called", str(choice), CHOICES[option]))
        for option in ("encoding", "separator"):
            if not isinstance(getattr(self, option), str | None):
                raise RegressError(f"Give `{option}` as text.")
        if self.header_row is not None and (not isinstance(self.header_row, int) or self.header_row < 0):
            raise RegressError("The header row is a line number from 1, or 0 for a file without names.")

    def of_column(self, column: str) -> "ReadOptions":
        own: dict[str, Any] = {option: choice for name, option, choice in self.columns if name == column}
        return replace(self, **own) if own else self

    def choosing(self, option: str, choice: Choice | None, column: str | None = None) -> "ReadOptions":
        """These options with one changed, for the whole file or for one column."""
        if column is not None:
            others = tuple(entry for entry in self.columns if entry[:2] != (column, option))
            return replace(
                self, columns=others if choice is None else (*others, (column, option, str(choice)))
            )
        if option == "sheet":  # what was chosen for one sheet says nothing of another
            return ReadOptions(sheet=None if choice is None else str(choice))
        change: dict[str, Any] = {option: choice}
        return replace(self, **change)
