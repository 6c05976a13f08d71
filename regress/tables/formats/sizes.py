"""The limits on a file, each checked before the memory is spent."""

from dataclasses import dataclass

from regress.errors import RegressError
from regress.limits import limit

SMALL_FILE = 350_000  # bytes; a smaller file may take as much memory as one of this size
COPIES = 4  # of its unpacked bytes, that reading a table holds at once


def check_bytes(size: int, what: str = "The file is") -> None:
    if size > (most := limit("REGRESS_MAX_FILE_BYTES")):
        raise RegressError(
            f"{what} larger than the limit of {most / 1e6:,.6g} MB. "
            "Keep only the columns and rows you need, or raise REGRESS_MAX_FILE_BYTES."
        )


def check_rows(rows: int) -> None:
    if rows > (most := limit("REGRESS_MAX_ROWS")):
        raise RegressError(
            f"The file has more than {most:,} rows. Take a sample of them, or raise REGRESS_MAX_ROWS."
        )


def check_columns(columns: int) -> None:
    if columns > (most := limit("REGRESS_MAX_FILE_COLUMNS")):
        raise RegressError(
            f"The file has {columns:,} columns, and the limit is {most:,}. "
            "Keep only those you need, or raise REGRESS_MAX_FILE_COLUMNS."
        )


def check_shape(rows: int, columns: int) -> None:
    """For formats that state their shape. A packed file may hold far more cells than bytes."""
    check_rows(rows)
    check_columns(columns)
    check_bytes(8 * rows * columns, "Unpacked, the table is")


@dataclass
class Allowance:
    """The memory that reading a file may take. Repeated values pack so well that a tiny file can fill it."""

    size: int  # of the file as it was given
    spent: float = 0

    @property
    def left(self) -> float:
        return limit("REGRESS_MAX_EXPANSION") * max(self.size, SMALL_FILE) - self.spent

    def spend(self, memory: float) -> None:
        """Before that memory is taken."""
        self.spent += max(memory, 0)
        if self.left < 0:
            raise RegressError(
                f"This file would take over {(self.spent + self.left) / 1e6:,.0f} MB of memory, far more "
                "than its size suggests: it repeats a value or a long text in very many cells, or states a "
                "wrong size. Keep only the columns and rows you need, or raise REGRESS_MAX_EXPANSION."
            )
