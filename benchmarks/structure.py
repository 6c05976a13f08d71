"""What a user who takes all our advice ends with, on real tables with a placebo. See docs/findings.md."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

import regress
from benchmarks._placebo_designs import HELD_OUT, TUNING, Design
from benchmarks.harness import Result, best_time
from regress.design.notation import write
from regress.diagnosis.finding import Finding
from regress.diagnosis.structure.search import find_structure
from tooling.trusting import real_table, trusting_user, verdict_on, with_placebo

SEED, DRAWS = 2027, 60
MOST_FALSE = {"groups": 7, "series": 9, "independent": 6}


class Outcome(NamedTuple):
    at_first: bool  # the placebo is significant in the first fit
    at_last: bool
    expert: bool
    named: bool  # on independent rows: that independence matters
    width: float  # of the last interval, over the expert's


def drawn(design: Design, rng: np.random.Generator) -> tuple[pd.DataFrame, str, str | None]:
    """The table, the formula and the true grouping, as the user gets them."""
    frame, formula, cluster = real_table(design.table), design.formula, design.cluster
    if design.keep:
        frame = frame[frame[cluster].isin(rng.choice(frame[cluster].unique(), design.keep, replace=False))]
    frame = with_placebo(rng, frame, design.placebo).drop(columns=list(design.drop))
    if design.shuffled or design.sort:
        frame = frame.iloc[rng.permutation(len(frame))]
    if design.shuffled and cluster:
        codes = pd.factorize(frame[cluster])[0]
        frame = frame.drop(columns=cluster).assign(k=rng.choice(9_000, codes.max() + 1, replace=False)[codes])
        formula, cluster = formula.replace(cluster, "k"), "k"
    if design.sort:
        frame = frame.sort_values(design.sort, kind="stable")
    return frame.reset_index(drop=True), formula, cluster


def expert(design: Design, first: regress.Fit, last: regress.Fit, cluster: str | None) -> regress.Fit:
    """The first model, on the response scale that the user ends with, so that the widths compare."""
    response = last.design.formula.response
    if (call := last.design.derived.get(getattr(response, "name", ""))) and call.function == "diff":
        response = call.arguments[0]
    formula = replace(first.design.formula, response=response)
    if design.kind == "series":
        changes = " + ".join(f"diff({factor.text})" for factor in formula.factors)
        return regress.fit(first.data, f"diff({write(response)}) ~ {changes}", errors="HC3")
    return regress.fit(first.data, formula.text, **{"cluster": cluster} if cluster else {"errors": "HC3"})


def names_it(design: Design, finding: Finding, cluster: str | None) -> bool:
    if design.kind == "independent":
        return finding.level == "matters"
    if design.kind == "series":
        return finding.is_remark and finding.plot == "order"
    return finding.is_remark and set((finding.grouping or "").split(":")) == set(str(cluster).split(":"))


def outcome(design: Design, rng: np.random.Generator) -> Outcome:
    frame, formula, cluster = drawn(design, rng)
    journey = trusting_user(first := regress.fit(frame, formula))
    seen = [each for found in journey.findings for each in found if each.check == "independence"]
    (p, width), (told, narrow) = (
        verdict_on(fit) for fit in (journey.last, expert(design, first, journey.last, cluster))
    )
    named = any(names_it(design, each, cluster) for each in seen)
    return Outcome(verdict_on(first)[0] < 0.05, p < 0.05, told < 0.05, named, width / narrow)


def outcomes(design: Design, draws: int) -> pd.DataFrame:
    key = [SEED, *f"{design.table}{design.note}{design.keep}".encode()]
    return pd.DataFrame([outcome(design, np.random.default_rng([*key, draw])) for draw in range(draws)])


def placebos(designs: list[Design], draws: int) -> Iterator[Result]:
    for kind, most in MOST_FALSE.items():
        pooled = []
        for design in (each for each in designs if each.kind == kind):
            pooled.append(found := outcomes(design, draws))
            extras = ["shuffled"] * design.shuffled + [f"{design.keep} clusters"] * bool(design.keep)
            extras += ["sorted by the response"] * bool(design.sort)
            shape = ", ".join([design.note, *extras])
            shape += f"; named {found.named.mean():.0%}, width {found.width.median():.2f}"
            yield _false_discoveries(design.table, shape, found, 15)
        if not pooled:
            continue
        found = pd.concat(pooled)
        shape = f"{len(pooled)} designs × {draws} draws"
        yield _false_discoveries(f"**{kind}: false discoveries**", shape, found, most)
        bound = {"at_most": 3} if kind == "independent" else {"at_least": 85}
        task = "independence matters" if kind == "independent" else "the dependence is named"
        yield Result(f"**{kind}: {task}**", shape, 100 * found.named.mean(), unit="%", **bound)
        yield Result(
            f"**{kind}: median width over the expert's**", shape, found.width.median(), unit="x", at_most=1.3
        )


def _false_discoveries(task: str, shape: str, found: pd.DataFrame, most: float) -> Result:
    peers = {"first fit": 100 * found.at_first.mean(), "expert": 100 * found.expert.mean()}
    return Result(task, shape, 100 * found.at_last.mean(), peers, "%", at_most=most)


def mixed_table(n: int, columns: int) -> tuple[pd.DataFrame, str]:
    """A panel with firm effects. Half of its columns are measurements, the rest counts, codes and text."""
    rng, firms = np.random.default_rng(0), np.arange(n) // 10
    table = {"firm": firms, "year": 2000 + np.arange(n) % 10}
    table |= {f"x{j}": rng.normal(size=n) for j in range(columns // 2)}
    for j in range(columns - len(table) - 1):
        codes = rng.integers(0, (2, 5, 12, 60, 400)[j % 5], n)
        table[f"c{j}"] = pd.Categorical(codes).rename_categories("level {}".format) if j % 2 else codes
    table["x0"] = table["x0"] + rng.normal(size=n // 10)[firms]
    table["y"] = table["x0"] + rng.normal(size=n // 10)[firms] + rng.normal(size=n)
    return pd.DataFrame(table), "y ~ " + " + ".join(f"x{j}" for j in range(columns // 2))


def search_times() -> Iterator[Result]:
    for n, columns, most in ((5_000, 80, 0.1), (1_000_000, 20, 1.0)):
        fit = regress.fit(*mixed_table(n, columns))
        basis = fit.estimates.orthonormal().T  # the other checks have it already

        def search(fit=fit, basis=basis):
            return find_structure(fit, basis, fit.estimates.weighted_residuals, None)

        assert search().grouped.column.name == "firm"
        yield Result("the search for structure", f"{n:,} × {columns}", best_time(search), at_most=most)


def run() -> Iterator[Result]:
    yield from search_times()
    yield from placebos(HELD_OUT, DRAWS)


if __name__ == "__main__":  # python -m benchmarks.structure DRAWS [WORD]: the tuning tables
    from benchmarks.__main__ import row

    word = "".join(sys.argv[2:])
    for result in placebos([each for each in TUNING if word in each.kind + each.table], int(sys.argv[1])):
        print(row(result), flush=True)
