"""Reads a new file as an earlier table was read, so that the same cell gives the same number."""

from regress.tables.columns import column_kind
from regress.tables.formats.sources import Source
from regress.tables.options import Choice, ReadOptions
from regress.tables.reader import read_table
from regress.tables.table import Decision, Table
from regress.wording import quoted

# A new file may write these otherwise, so the earlier choice holds only where the new file leaves a doubt.
NOTATIONS = ("decimal", "date_order")
MEANINGS = ("percent", "century", "clock", "dash", "value_labels", "nonanswers", "na_text")
# Tables stored by version 0.2 record these choices in their notes alone.
_NOTED = {"percent": ("12.5% is read as 12.5", "shown"), "century": ("from 1969 to 2068", "future")}


def read_like(source: Source, like: Table, options: ReadOptions, name: str | None = None) -> Table:
    """Reads with `options`, and then settles each column as it was settled in `like`."""
    table = read_table(source, name=name, options=options)
    for decision in table.decisions:
        if decision.column is None or decision.column not in like.frame or decision.option is None:
            continue
        if decision.option in MEANINGS or (decision.option in NOTATIONS and decision.doubtful):
            choice = _recorded(like, decision.column, decision.option)
            if choice is not None and (choice != decision.chosen or decision.doubtful):
                options = options.choosing(decision.option, choice, decision.column)
    if options == table.options or table.source is None:
        return table
    return read_table(table.source, name=table.name, options=options)


def _recorded(like: Table, column: str, option: str) -> Choice | None:
    if choice := getattr(like.options.of_column(column), option):
        return choice
    earlier: list[Decision] = [d for d in like.decisions if (d.column, d.option) == (column, option)]
    if earlier:
        # One column may have had both kinds of NA, and then no single choice describes it.
        return earlier[0].chosen if len({d.chosen for d in earlier}) == 1 else None
    phrase, choice = _NOTED.get(option, ("", None))
    if phrase and any(
        phrase in note and (quoted(column) in note or " more, " in note) for note in like.notes
    ):
        return choice
    if option == "percent" and column_kind(like.frame[column]) == "number":
        # The earlier cells had no % sign, so their size tells. Version 0.2 read a workbook's 25% as 0.25.
        is_fraction = like.frame[column].abs().median() <= (3 if like.format == "workbook" else 1)
        return "fraction" if is_fraction else "shown"
    return None
