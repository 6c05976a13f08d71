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
    "summary_rows": ("drop", "keep"),
    "hidden_rows": ("drop", "keep"),
    "long_rows": ("refuse", "drop"),
    "date_order": ("dmy", "mdy", "ymd"),
    "century": ("past", "future"),
    "clock": ("h:m", "m:s"),
    "percent": ("shown", "fraction"),
    "dash": ("zero", "missing"),
    "below_limit": ("limit", "half", "missing"),
    "na_text": ("missing", "keep"),
    "stray_text": ("missing", "keep"),
    "spellings": ("merge", "split"),
    "value_labels": ("labels", "codes"),
    "nonanswers": ("missing", "keep"),
}
PER_COLUMN = tuple(o for o in CHOICES if o not in ("under_header", "footer") and not o.endswith("_rows"))
ROWS = ("header_row", "first_row", "last_row")  # in the order in which they stand in a file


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
    columns: tuple[tuple[str, str, str], ...] = ()  # (column, option, choice), ahead of the others
    member: str | None = None  # which file of a zip
    first_row: int | None = None  # the line or sheet row where the data start
    last_row: int | None = None  # and where they end
    summary_rows: Literal["drop", "keep"] | None = None  # sums, means and the like of other rows
    hidden_rows: Literal["drop", "keep"] | None = None  # of a workbook
    century: Literal["past", "future"] | None = None  # of two-digit years: up to today, or up to 2068
    clock: Literal["h:m", "m:s"] | None = None  # what 3:45 means
    percent: Literal["shown", "fraction"] | None = None  # 25% as 25, or as 0.25
    dash: Literal["zero", "missing"] | None = None  # a lone dash among numbers
    nonanswers: Literal["missing", "keep"] | None = None  # codes labelled "Don't know" and the like
    long_rows: Literal["refuse", "drop"] | None = None  # lines with more cells than the table has columns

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
        for option in ROWS:
            if (row := getattr(self, option)) is not None and (not isinstance(row, int) or row < 0):
                raise RegressError(f"`{option}` is a line number from 1. A header row of 0 means no names.")

    @property
    def top(self) -> int:
        """The lowest line that the user has pointed to as the table's start; 0 if none."""
        return max(self.header_row or 0, self.first_row or 0)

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
        change: dict[str, Any] = {option: choice}
        if option in ("member", "sheet"):  # what was chosen for one table says nothing of another
            return replace(ReadOptions(member=self.member), **change)
        if option in ROWS and isinstance(choice, int):  # the latest choice wins over those it contradicts
            place = ROWS.index(option)
            change |= {other: None for other in ROWS[:place] if (getattr(self, other) or 0) >= choice}
            change |= {other: None for other in ROWS[place + 1 :] if (getattr(self, other) or 0) <= choice}
        return replace(self, **change)
