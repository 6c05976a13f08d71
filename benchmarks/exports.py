"""From a fitted model to the bytes of each export, beside the usual ways to write the same table."""

import io
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.data import shape, table
from benchmarks.harness import Result, best_time, r_peer
from regress import Fit, Table, export
from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.export import tables

WAITS = {  # seconds, at 5,000 and at 1,000,000 rows
    ("Report", "report", "a.html"): (1, 8),
    ("Python script and a cleaned copy", "script", "a.py"): (0.3, 8),
    ("Five plots as PNG and SVG", "plots", ""): (3, 6),
}


def fitted(rows: int, covariates: int) -> tuple[Analysis, Fit]:
    frame = table(rows, covariates, levels=5).set_axis(range(1, rows + 1))
    return Analysis(Table(frame), Spec("y ~ .")), Fit(frame, Spec("y ~ ."))


def row_table_as_csv(rows: int) -> Result:
    _, fit = fitted(rows, 10)
    frame = tables.observations(fit)
    with tempfile.TemporaryDirectory() as folder:
        setup = f"d <- as.data.frame(matrix(rnorm({frame.size}), {rows}))"
        peers = r_peer(setup, f'write.csv(d, "{Path(folder, "a.csv").as_posix()}")')
        peers["pandas"] = best_time(lambda: frame.to_csv(Path(folder, "a.csv"), index=False))
        ours = best_time(lambda: Path(folder, "a.csv").write_bytes(tables.csv_of("observations", fit)))
    return Result("Data with diagnostics as CSV", shape(*frame.shape), ours, peers, speedup=2)


def workbook(rows: int) -> Result:
    """Ours has five more sheets, with the findings."""
    analysis, fit = fitted(rows, 10)
    frame = tables.observations(fit)
    peers = {"pandas": best_time(lambda: frame.to_excel(io.BytesIO(), index=False, engine="xlsxwriter"))}
    ours = best_time(lambda: export.build(analysis, fit, "workbook", "a.xlsx"))
    return Result("Excel workbook", shape(*frame.shape), ours, peers, speedup=2)


def run() -> Iterator[Result]:
    yield row_table_as_csv(200_000)
    yield workbook(20_000)
    for size, rows in enumerate((5_000, 1_000_000)):
        analysis, fit = fitted(rows, 10)
        for (task, kind, name), seconds in WAITS.items():
            ours = best_time(lambda a=analysis, f=fit, k=kind, n=name: export.build(a, f, k, n))
            yield Result(task, shape(rows, 11), ours, at_most=seconds[size])
