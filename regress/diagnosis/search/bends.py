"""Curves and interactions that the model lacks."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array
from regress.diagnosis.search import alarms
from regress.diagnosis.search.shapes import Shape, shapes
from regress.diagnosis.search.subject import Covariate, Subject
from regress.diagnosis.search.trial import Trial, orthonormalize

SHORTLIST = 2
# Below this margin on the screening rows, a shape is too slight to change anything.
WORTH_ALL_ROWS = -3.0
AMPLE = 25.0  # a margin that uneven spread could hardly fake


@dataclass(frozen=True, eq=False)
class Bend:
    shape: Shape
    columns: Array  # on all rows, weighted as the fit is
    gain: float  # the fall in the RSS
    df: int
    log_p: float

    @property
    def margin(self) -> float:
        return alarms.margin(self.log_p, alarms.LINEARITY * self.shape.share)


class BendSearch:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.shapes = shapes(subject)
        blocks = [shape.columns(subject.screen) for shape in self.shapes]
        self.widths = np.array([len(block) for block in blocks], dtype=int)
        self.columns = subject.weighted(np.vstack(blocks), subject.screen) if blocks else None
        self.testable = False  # whether any shape has been something that the model did not hold already

    def best(self, trial: Trial) -> Bend | None:
        """The bend with the strongest evidence, if that is strong enough."""
        return next(self._strong(trial, np.ones(len(self.shapes), dtype=bool), robust=True), None)

    def through_all_rows(self, trial: Trial, along: Covariate | None, simple: bool) -> Iterator[Bend]:
        """Bends whose evidence a few rows may carry: along one covariate, or else along any."""
        own = np.array([shape.covariates == (along,) for shape in self.shapes], dtype=bool)
        return self._strong(trial, (self.widths <= 2) | (not simple) if along is None else own, robust=False)

    def _strong(self, trial: Trial, allowed: NDArray[np.bool_], robust: bool) -> Iterator[Bend]:
        if self.columns is None or trial.exact:
            return
        sample = trial.on(self.subject.screen)
        left, lengths = sample.unexplained(self.columns), sample.lengths(self.columns)
        starts, margins = np.cumsum(self.widths) - self.widths, np.full(len(self.shapes), -np.inf)
        on_sample = {}
        for width in np.unique(self.widths[allowed]):
            alike = np.flatnonzero(allowed & (self.widths == width))
            members = starts[alike, None] + np.arange(width)
            directions, ranks = orthonormalize(left[members], lengths[members])
            gains = ((directions @ sample.residuals) ** 2).sum(axis=1)
            for position, gain, df in zip(alike, gains.tolist(), ranks.tolist(), strict=True):
                if 0 < df < sample.df - 1:
                    self.testable = True
                    log_p = alarms.log_p(_f(sample, gain, df), df, sample.df - df)
                    on_sample[position] = gain, df, log_p
                    margins[position] = alarms.margin(log_p, alarms.LINEARITY * self.shapes[position].share)
        for position in np.argsort(-margins, kind="stable")[:SHORTLIST]:
            shape = self.shapes[position]
            if sample is not trial and robust and len(trial.added):
                # Further bends only tidy up after the first, so the sample is evidence enough.
                if margins[position] > AMPLE:
                    columns = self.subject.weighted(shape.columns(slice(None)))
                    gain, df, log_p = on_sample[position]
                    yield Bend(shape, columns, gain * trial.rss / sample.rss, df, log_p)
            elif margins[position] > (0 if sample is trial or len(trial.added) else WORTH_ALL_ROWS):
                bend = self._test(trial, shape, robust)
                if bend.margin > 0:
                    yield bend

    def _test(self, trial: Trial, shape: Shape, robust: bool) -> Bend:
        """An F test on all rows, toned down where uneven spread or dependent rows could have led it."""
        columns = self.subject.weighted(shape.columns(slice(None)))
        (directions,), (df,) = orthonormalize(trial.unexplained(columns)[None], trial.lengths(columns)[None])
        effects = directions @ trial.residuals
        gain, curve = float(effects @ effects), effects @ directions
        if not 0 < df < trial.df or gain == 0:
            return Bend(shape, columns, 0.0, 0, 0.0)
        room = 1 - trial.leverage - np.einsum("ij,ij->j", directions, directions)
        scores = curve * (trial.residuals - curve) / np.sqrt(np.maximum(room, 1e-6))
        variance = max(trial.rss - gain, trial.noise**2, 1e-15 * trial.rss) / (trial.df - df)
        doubt = self.subject.dependence(scores) * max(1.0, robust * (scores @ scores) / (gain * variance))
        return Bend(
            shape, columns, gain, int(df), alarms.log_p(_f(trial, gain, df) / doubt, df, trial.df - df)
        )


def _f(trial: Trial, gain: float, df: int) -> float:
    return gain / df / (max(trial.rss - gain, 1e-15 * trial.rss, trial.noise**2) / (trial.df - df))
