"""Files to tables: layout, cell types, notes on what was decided, and the user's own preparation."""

from regress.tables.columns import column_kind, identifier_columns, suggest_label
from regress.tables.editing.preparation import Filter, Preparation, prepare
from regress.tables.options import ReadOptions
from regress.tables.reader import read_table
from regress.tables.table import Decision, Table

__all__ = [
    "Decision",
    "Filter",
    "Preparation",
    "ReadOptions",
    "Table",
    "column_kind",
    "identifier_columns",
    "prepare",
    "read_table",
    "suggest_label",
]
