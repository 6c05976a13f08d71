"""The `data` check on real tables as they are published: it should rarely speak."""

from collections.abc import Iterator

import regress
from benchmarks.harness import Result
from benchmarks.layouts import real_tables
from regress.diagnosis.check import Case
from regress.diagnosis.checks import data
from regress.diagnosis.finding import Finding

TABLES = 400


def findings(amount: int, seed: int) -> Iterator[tuple[str, Finding]]:
    """Each table goes through a CSV file, and gets the first-guess model."""
    for name, frame in real_tables(amount, seed):
        try:
            frame = regress.read_table(frame.to_csv(index=False).encode()).frame
            fit = regress.Fit(frame, regress.suggest(frame))
        except regress.RegressError:
            continue
        yield name, data.CHECK.run(Case(fit, None))[0]


def run() -> Iterator[Result]:
    found = [finding for _, finding in findings(TABLES, seed=2)]
    size = f"{len(found)} real tables"
    for task, levels, most in (("speaks", ("matters", "minor"), 5), ("matters", ("matters",), 3)):
        share = 100 * sum(finding.level in levels for finding in found) / len(found)
        yield Result(f"The `data` check {task}", size, share, unit="%", at_most=most)
