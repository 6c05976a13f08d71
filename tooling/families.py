"""Simulated yes/no and count tables, sound or with one planted fault."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

import regress
from regress.design.spec import FamilyName
from regress.diagnosis.finding import Finding

FAULT_ROWS = {"binomial": 1_000, "poisson": 300}


class Sample:
    """Two to five numbers, and at times a category. A fault edits it before or after `draw`."""

    def __init__(self, random: np.random.Generator, family: FamilyName, n: int) -> None:
        self.random, self.family, self.n = random, family, n
        shapes = [random.normal(size=n), random.uniform(-1.7, 1.7, n), (random.gamma(4, size=n) - 4) / 2]
        columns = {"a": shapes[random.integers(2)], "b": random.normal(size=n)}
        for name in "cde"[: random.integers(1 + min(3, n // 150))]:
            skewed = random.random() < 0.5
            columns[name] = (random.gamma(4, size=n) - 4) / 2 if skewed else random.normal(size=n)
        self.frame = pd.DataFrame(columns)
        size = 0.9 if family == "binomial" else 0.45
        slopes = size * random.uniform(0.5, 1, len(columns)) * random.choice([-1, 1], len(columns))
        self.slope = slopes[0]
        self.linear = self.frame.to_numpy() @ slopes + random.uniform(*((-1, 1) if size > 0.5 else (0, 2)))
        if random.random() < 0.5:
            codes = random.integers(3, size=n)
            self.frame["g"], self.linear = np.array(list("pqr"))[codes], self.linear + 0.3 * (codes - 1)
        self.terms = list(self.frame.columns)

    def draw(self) -> pd.DataFrame:
        if "y" not in self.frame and self.family == "binomial":
            self.frame["y"] = (self.random.random(self.n) < special.expit(self.linear)).astype(float)
        elif "y" not in self.frame:
            self.frame["y"] = self.random.poisson(np.exp(self.linear)).astype(float)
        return self.frame


def curve(sample: Sample) -> None:
    a = sample.frame["a"].to_numpy()
    sample.linear -= (0.6 if sample.family == "binomial" else 0.3) * (a**2 - 1)


def interaction(sample: Sample) -> None:
    sample.linear += (0.6 if sample.family == "binomial" else 0.3) * sample.frame.eval("a * b").to_numpy()


def wrong_rows(sample: Sample) -> None:
    """Three rows whose covariate is mistyped, so far out that it predicts the opposite of their response."""
    frame = sample.draw()
    frame.loc[:2, "a"], frame.loc[:2, "y"] = 25 * np.sign(sample.slope), 0


def near_dependency(sample: Sample) -> None:
    sample.frame["twin"] = sample.frame["a"] + 0.05 * sample.random.normal(size=sample.n)
    sample.terms.append("twin")


def groups(sample: Sample) -> None:
    """Twenty-five groups, with an effect of their own and a covariate that is constant within each."""
    codes = sample.random.integers(25, size=sample.n)
    effects, treated = sample.random.normal(size=(2, 25))
    sample.frame["site"], sample.frame["treated"] = codes, treated[codes]
    sample.linear += (0.9 if sample.family == "binomial" else 0.4) * effects[codes]
    sample.terms.append("treated")


def drift(sample: Sample) -> None:
    """Errors and a covariate that both change slowly along the dates."""
    slow = pd.DataFrame(sample.random.normal(size=(sample.n + 200, 2))).ewm(alpha=0.05).mean()[200:]
    errors, covariate = (slow / slow.std()).to_numpy().T
    sample.frame["date"], sample.frame["slow"] = pd.date_range("2020", periods=sample.n), covariate
    sample.linear += (1.0 if sample.family == "binomial" else 0.4) * errors
    sample.terms.append("slow")


def overdispersion(sample: Sample) -> None:
    sample.linear += np.log(sample.random.gamma(2, 0.5, sample.n))


def excess_zeros(sample: Sample) -> None:
    sample.linear += 1.5 - sample.linear.mean()
    sample.draw().loc[sample.random.random(sample.n) < 0.3, "y"] = 0


def few_events(sample: Sample) -> None:
    """About two for each covariate."""
    chances = np.exp(sample.linear) / np.exp(sample.linear).sum()
    events = sample.random.choice(sample.n, 2 * len(sample.terms), replace=False, p=chances)
    sample.frame["y"] = np.isin(np.arange(sample.n), events).astype(float)


def separation(sample: Sample) -> None:
    frame = sample.draw()
    frame["rare"] = frame.index < 12
    frame.loc[frame["rare"], "y"] = 0
    sample.terms.append("rare")


@dataclass(frozen=True)
class Fault:
    plant: Callable[[Sample], None]
    check: str
    families: tuple[FamilyName, ...] = ("binomial", "poisson")
    # Some faults are rightly minor: the default errors allow for them, or they happen to do little harm.
    minor_if_titled: str | None = None

    def is_found(self, findings: list[Finding]) -> bool:
        (own,) = (finding for finding in findings if finding.check == self.check)
        if self.minor_if_titled is None:
            return own.level == "matters"
        return own.is_remark and self.minor_if_titled in own.title


FAULTS = {
    "a curve": Fault(curve, "linearity"),
    "an interaction": Fault(interaction, "linearity"),
    "wrong rows": Fault(wrong_rows, "influence"),
    "a near dependency": Fault(near_dependency, "collinearity"),
    "groups": Fault(groups, "independence"),
    "drift": Fault(drift, "independence", minor_if_titled=""),
    "too few events": Fault(few_events, "response"),
    "separation": Fault(separation, "response"),
    "overdispersion": Fault(overdispersion, "variance", ("poisson",), "overdispersed"),
    "excess zeros": Fault(excess_zeros, "variance", ("poisson",), "zeros"),
}


def fits(
    seed: int, family: FamilyName, n: int, sets: int, plant: Callable[[Sample], None] | None = None
) -> Iterator[regress.Fit]:
    """Each set has a design of its own."""
    for number in range(sets):
        name = (family + (plant.__name__ if plant else "")).encode()
        sample = Sample(np.random.default_rng([seed, n, number, *name]), family, n)
        if plant:
            plant(sample)
        yield regress.fit(sample.draw(), f"y ~ {' + '.join(sample.terms)}", family=family)
