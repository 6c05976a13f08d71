"""Data sets whose one fault is known, on varied designs. The errors have an SD of 1 before any fault."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import signal, special

LAWS = ("normal", "uniform", "lognormal", "exponential", "binary", "category")
LAW_SHARES = (0.4, 0.15, 0.13, 0.1, 0.07, 0.15)


@dataclass
class Sample:
    """`x0` is always a number with many values, and `time` orders the rows."""

    rng: np.random.Generator
    frame: pd.DataFrame
    slopes: dict[str, float]
    mean: np.ndarray
    errors: np.ndarray
    ordered: bool

    @property
    def n(self):
        return len(self.frame)

    @property
    def z(self):
        return standardized(self.frame["x0"].to_numpy())

    def finish(self):
        """The frame, the formula and the order column."""
        formula = "y ~ " + " + ".join(self.frame.columns)
        frame = self.frame.assign(y=self.mean + self.errors, time=np.arange(self.n))
        return frame, formula, "time" if self.ordered else None

    def place(self, name, rows, values):
        """Move these rows along a covariate, with their means."""
        column = self.frame[name].to_numpy(copy=True)
        self.mean[rows] += self.slopes[name] * (values - column[rows])
        column[rows] = values
        self.frame[name] = column


def standardized(values):
    return (values - values.mean()) / values.std()


def autoregressive(rng, n, correlation):
    noise = rng.normal(size=n + 100) * np.sqrt(1 - correlation**2)
    return signal.lfilter([1], [1, -correlation], noise)[100:]


def sound(rng, n, fewest=1):
    """Up to 20 covariates, with at least three rows for each coefficient."""
    wanted = max(fewest, rng.choice([1, 2, 3, 4, 5, 6, 8, 12, 16, 20]))
    shared, correlation = rng.normal(size=n), rng.choice([0, 0.3, 0.6])
    columns, slopes, mean, room = {}, {}, np.full(n, rng.normal(0, 10)), n // 3 - 1
    while len(columns) < wanted and room > 0:
        law = rng.choice(LAWS, p=LAW_SHARES) if len(columns) >= fewest else rng.choice(LAWS[:4])
        latent = np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * rng.normal(size=n)
        name, uniform = f"x{len(columns)}", special.ndtr(latent)
        if law == "category":
            levels = min(rng.integers(2, 7), room + 1)
            codes = (levels * uniform ** rng.uniform(1, 1.5)).astype(int).clip(0, levels - 1)
            columns[name], room = pd.Categorical(codes), room - levels + 1
            mean += rng.normal(size=levels)[codes]
            continue
        values = {
            "normal": latent + rng.choice([0, 10]),
            "uniform": uniform,
            "lognormal": np.exp(rng.uniform(0.5, 1) * latent),
            "exponential": -np.log(special.ndtr(-latent)),
            "binary": (latent > np.quantile(latent, rng.uniform(0.5, 0.85))) * 1.0,
        }[law]
        columns[name], slopes[name], room = values, rng.normal() / values.std(), room - 1
        mean += slopes[name] * values
    return Sample(rng, pd.DataFrame(columns), slopes, mean, rng.normal(size=n), rng.random() < 0.5)


def curve(sample, size=None):
    """`size` is the root mean square of the part that no line through `x0` follows."""
    rng, z = sample.rng, sample.z
    shapes = [z**2, z**2, np.log(z - z.min() + 0.2), np.maximum(z, 0), np.abs(z), np.sin(2 * z), z**3]
    bend = shapes[rng.integers(len(shapes))]
    bend = bend - np.polyval(np.polyfit(z, bend, 1), z)
    sample.mean += rng.choice([-1, 1]) * (size or rng.uniform(0.55, 1.2)) * standardized(bend)


def spread(sample, rate=None):
    """The SD grows by exp(rate) for each SD of `x0`'s normal scores, or in line with `x0` or its size."""
    rng = sample.rng
    ranks = (sample.z.argsort().argsort() + 0.5) / sample.n
    forms = [np.exp(rng.choice([-1, 1]) * (rate or rng.uniform(0.45, 0.8)) * special.ndtri(ranks))]
    if rate is None:
        forms += [forms[0], 0.25 + 1.5 * ranks, 0.3 + sample.z - sample.z.min()]
    sd = forms[rng.integers(len(forms))]
    sample.errors *= sd / np.sqrt(np.mean(sd**2))


def skew(sample):
    rng, n = sample.rng, sample.n
    laws = [rng.exponential(size=n), rng.chisquare(3, n), rng.lognormal(0, rng.uniform(0.5, 1), n)]
    sample.errors = rng.choice([-1, 1, 1]) * standardized(laws[rng.integers(3)])


def _far(sample, name, distance):
    values = sample.frame[name]
    return values.mean() + distance * values.std()


def influential_row(sample):
    rng, row = sample.rng, sample.rng.integers(sample.n, size=1)
    sample.place("x0", row, _far(sample, "x0", rng.uniform(4, 9)))
    sample.errors[row] = rng.choice([-1, 1]) * rng.uniform(6, 12)


def masked_cluster(sample):
    """Tight in `x0` alone, or in every number."""
    rng = sample.rng
    rows = rng.choice(sample.n, rng.integers(4, 16), replace=False)
    for name in sample.slopes if rng.random() < 0.5 else ["x0"]:
        if sample.frame[name].nunique() > 2:
            centre = _far(sample, name, rng.uniform(4, 8) if name == "x0" else rng.uniform(0, 2))
            sample.place(name, rows, centre + rng.normal(0, 0.1 * sample.frame[name].std(), len(rows)))
    sample.errors[rows] = rng.choice([-1, 1]) * rng.uniform(5, 12) + rng.normal(0, 0.3, len(rows))


def near_dependency(sample):
    """`x1` follows one or two other numbers, with a VIF of 20 to 1,000."""
    rng = sample.rng
    others = [name for name in sample.slopes if name != "x1"][: rng.integers(1, 3)]
    combination = standardized(sum(standardized(sample.frame[name].to_numpy()) for name in others))
    noise = rng.normal(size=sample.n) / np.sqrt(np.exp(rng.uniform(np.log(20), np.log(1_000))))
    sample.place("x1", np.arange(sample.n), sample.frame["x1"].std() * (combination + noise))


def autocorrelation(sample, correlation=None):
    """`x0` is unrelated to time, drifts, or is a trend."""
    rng, n = sample.rng, sample.n
    sample.errors, sample.ordered = autoregressive(rng, n, correlation or rng.uniform(0.45, 0.85)), True
    if kind := rng.integers(3):
        course = autoregressive(rng, n, 0.8) if kind == 1 else standardized(np.arange(n))
        sample.place("x0", np.arange(n), course * sample.frame["x0"].std())


def harmless(sample):
    """One departure that thousands of rows show beyond doubt, and that changes no conclusion."""
    rng, n = sample.rng, sample.n
    match rng.integers(7):
        case 0:
            curve(sample, rng.uniform(0.03, 0.12))
        case 1:
            spread(sample, rng.uniform(0.03, 0.1))
        case 2:
            sample.errors = rng.standard_t(rng.uniform(5, 12), n)
        case 3:
            sample.errors = standardized(rng.gamma(rng.uniform(4, 30), size=n))
        case 4:
            autocorrelation(sample, rng.uniform(0.03, 0.12))
        case 5:
            sample.errors[rng.choice(n, 5, replace=False)] = rng.choice([-1, 1], 5) * rng.uniform(5, 8, 5)
        case 6:
            sample.errors = standardized(rng.uniform(size=n) + rng.uniform(size=n))
