"""Reading CSV files against a bare `pandas.read_csv`, and how time and memory grow with the rows."""

import io
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from benchmarks.harness import Result, best_time
from regress.tables import read_table

COLUMNS, FEW_ROWS, MANY_ROWS = 20, 100_000, 1_000_000

# Run in a process of its own. Linux only: the high-water mark is read from /proc.
_PEAK = """
import re, sys
from regress.tables import read_table
def peak(): return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
read_table(b"a,b\\n1,2\\n")
before = peak()
read_table(sys.argv[1])
print((peak() - before) / 1000)
"""


def clean_table(rows: int) -> pa.Table:
    """Sixteen measurements, two counts, a category and a date."""
    rng = np.random.default_rng(rows)
    columns = {f"x{i}": pa.array(rng.normal(500, 2000, rows).round(2 + i % 3)) for i in range(COLUMNS - 4)}
    columns |= {f"n{i}": pa.array(rng.integers(0, 5000, rows)) for i in range(2)}
    columns["city"] = pa.array(["Bern", "Basel", "Chur", "Luzern"]).take(rng.integers(0, 4, rows))
    columns["day"] = pa.array(np.datetime64("2020-01-01") + rng.integers(0, 1500, rows))
    return pa.table(columns)


def write_messy(table: pa.Table, path: Path) -> None:
    """The same table from a continental spreadsheet: every column needs work, and so does the layout."""
    rng = np.random.default_rng(0)
    columns = {}
    for position, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        text = column.cast(pa.string())
        if name == "day":
            text = pc.replace_substring_regex(text, r"(\d+)-(\d+)-(\d+)", r"\3.\2.\1")
        elif name == "city":
            text = pc.if_else(rng.random(len(text)) < 0.05, pc.utf8_lower(text), text)
            text = pc.replace_substring(text, "Chur", "Zürich ")
        else:
            text = pc.replace_substring(text, ".", ",")
            if position % 4 == 0:
                text = pc.replace_substring_regex(text, r"^(-?\d+)(\d{3})", r"\1.\2")
                text = pc.binary_join_element_wise(text, " €", "")
            text = pc.if_else(rng.random(len(text)) < 0.01, "n/a", text)
        columns[name] = text
    with path.open("wb") as file:
        file.write(f"Quarterly export\n\n{';'.join(columns)}\n".encode())
        plain = pyarrow.csv.WriteOptions(include_header=False, delimiter=";", quoting_style="none")
        pyarrow.csv.write_csv(pa.table(columns), file, plain)
        file.write(b"\nSource: the accounts department\n")


def peak_megabytes(path: Path) -> float:
    return float(subprocess.run([sys.executable, "-c", _PEAK, path], capture_output=True, check=True).stdout)


def _from_upload(raw: bytes, rows: int) -> Result:
    peers = {"pandas": best_time(lambda: pd.read_csv(io.BytesIO(raw)), budget=3)}
    ours = best_time(lambda: read_table(raw), budget=3)
    return Result("Read a clean CSV upload", f"{rows:,} × {COLUMNS}", ours, peers, speedup=1 / 1.2)


def run() -> Iterator[Result]:
    seconds, megabytes = {}, {}
    with tempfile.TemporaryDirectory() as folder:
        clean, messy = Path(folder, "clean.csv"), Path(folder, "messy.csv")
        for rows in (FEW_ROWS, MANY_ROWS):
            table = clean_table(rows)
            pyarrow.csv.write_csv(table, clean, pyarrow.csv.WriteOptions(quoting_style="none"))
            write_messy(table, messy)
            # pandas cannot read the messy file unaided, so the clean one is the yardstick for both.
            peers = {"pandas": best_time(lambda: pd.read_csv(clean), budget=3)}
            for kind, path, allowance in (("clean", clean, 1.2), ("messy", messy, 3.0)):
                seconds[kind, rows] = best_time(lambda path=path: read_table(path), budget=3)
                target = 1 / allowance if rows == MANY_ROWS else None
                yield Result(
                    f"Read a {kind} CSV", f"{rows:,} × {COLUMNS}", seconds[kind, rows], peers, speedup=target
                )
                if (kind, rows) == ("clean", MANY_ROWS):
                    yield _from_upload(path.read_bytes(), rows)
                if sys.platform == "linux":
                    megabytes[kind, rows] = peak_megabytes(path)
    for what, figures in (("time", seconds), ("peak memory", megabytes)):
        for kind in ("clean", "messy") if figures else ():
            growth = figures[kind, MANY_ROWS] / figures[kind, FEW_ROWS]
            yield Result(
                f"Read a {kind} CSV: {what} for ten times the rows",
                f"from {FEW_ROWS:,}",
                growth,
                unit="x",
                at_most=12,
            )
