"""Whether the advice does harm on real tables, and whether it comes to an end. See docs/findings.md."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from benchmarks.harness import Result
from tooling.advice import outcome, placebo_p_values, table_names

STUDIED = 690  # the first tables, whose failures have shaped the advice
PLACEBO_TABLES = 400  # small ones, where choosing a model flatters it most


def run() -> Iterator[Result]:
    yield from on_unseen_rows()
    yield from with_placebos()


def on_unseen_rows() -> Iterator[Result]:
    studied = set(table_names()[:STUDIED])
    fresh = (name for name in table_names(most_rows=20_000, most_columns=80) if name not in studied)
    outcomes = list(filter(None, map(outcome, fresh)))
    changed = [one for one in outcomes if one.changed]
    scored = [one for one in changed if not np.isnan(one.rmse)]
    shape, all_changed = f"{len(scored)} changed models that predict levels", f"{len(changed)} changed models"
    yield Result(
        "unseen error clearly worse", shape, _percent(one.harmed for one in scored), unit="%", at_most=1.5
    )
    yield Result("unseen RMSE, worst", shape, max(one.rmse for one in scored), unit="x", at_most=3)
    yield Result(
        "unseen RMSE, geometric mean", shape, np.exp(np.mean(np.log([one.rmse for one in scored]))), unit="x"
    )
    for shape, among in ((all_changed, changed), (f"{len(outcomes)} tables", outcomes)):
        yield Result(
            "something still matters", shape, _percent(one.unmended for one in among), unit="%", at_most=8
        )
    yield Result(
        "a model that Regress lacks is named", shape, _percent(one.lacks_model for one in outcomes), unit="%"
    )


def with_placebos() -> Iterator[Result]:
    names = table_names(most_rows=500, most_columns=12)
    p_values = np.array(list(islice(filter(None, map(placebo_p_values, names)), PLACEBO_TABLES)))
    for question, found in zip(("all terms", "the placebo as focus"), p_values.T, strict=True):
        shape = f"{len(found)} tables, {question}"
        yield Result(
            "false discoveries on independent rows", shape, _percent(found < 0.05), unit="%", at_most=6
        )


def _percent(flags):
    return 100 * np.mean(list(flags))
