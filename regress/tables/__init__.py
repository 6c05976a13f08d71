"""Files to tables: layout, cell types, notes on what was decided, and the user's own preparation."""

from regress.tables.columns import column_kind, identifier_columns, suggest_label
from regress.tables.editing.preparation import Filter, Preparation, cleaned, filtered
from regress.tables.editing.step import Step
from regress.tables.options import ReadOptions
from regress.tables.reader import read_table
from regress.tables.replay import read_like
from regress.tables.source_view import original_cells
from regress.tables.suspects import duplicated_rows, likely_missing_codes
from regress.tables.table import Decision, Table, doubts_about

__all__ = [
    "Decision",
    "Filter",
    "Preparation",
    "ReadOptions",
    "Step",
    "Table",
    "cleaned",
    "column_kind",
    "doubts_about",
    "duplicated_rows",
    "filtered",
    "identifier_columns",
    "likely_missing_codes",
    "original_cells",
    "read_like",
    "read_table",
    "suggest_label",
]
