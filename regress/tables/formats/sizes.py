"""The limits on a file, each checked before the memory is spent."""

from regress.errors import RegressError
from regress.limits import limit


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
