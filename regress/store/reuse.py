"""An analysis carried over to another file with the same columns, such as next month's."""

from dataclasses import replace

from regress import wording
from regress.analysis import Analysis
from regress.errors import RegressError
from regress.tables.replay import read_like


def applied_to(analysis: Analysis, raw: bytes, name: str) -> tuple[Analysis, list[str]]:
    """The new file, read in the same way and with the same models; and notes on what did not carry over."""
    # Where the old file ended says nothing of the new one, which may be longer.
    options, notes = replace(analysis.table.options, last_row=None), []
    try:
        table = read_like(raw, analysis.table, options, name)
    except RegressError:
        if (part := options.sheet or options.member) is None:
            raise
        table = read_like(raw, analysis.table, replace(options, sheet=None, member=None), name)
        kind = "sheet" if options.sheet else "member"
        notes.append(f"The new file has no {kind} {wording.quoted(part)}; check the one that was read.")
    if analysis.table.options.last_row:
        notes.append(
            "The last row of data was chosen by hand for the old file. Check where the new one ends."
        )
    old, new = analysis.table.frame.columns, table.frame.columns
    if lacking := [column for column in old if column not in new]:
        notes.append(f"The new file lacks {wording.names(lacking)}.")
    if added := [column for column in new if column not in old]:
        notes.append(f"The new file adds {wording.names(added)}, which a formula with `.` takes in.")
    specs = [analysis.spec, *analysis.pinned]
    if any(spec.excluded for spec in specs):
        notes.append("No rows are excluded now: the old row numbers would point at other observations.")
    spec, *pinned = (replace(spec, excluded=()) for spec in specs)
    return Analysis(table, spec, tuple(dict.fromkeys(pinned))), notes
