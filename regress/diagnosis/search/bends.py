"""Curves and interactions that the model lacks."""

from dataclasses import dataclass

import numpy as np

from regress.core.blocks import Array
from regress.diagnosis.search import alarms
from regress.diagnosis.search.shapes import Shape, shapes
from regress.diagnosis.search.subject import Subject
from regress.diagnosis.search.trial import Trial

SHORTLIST = 2
# Below this margin on the screening rows, a shape is too slight to change anything, whatever all the rows say.
WORTH_ALL_ROWS = -3.0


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

    def best(self, trial: Trial, most_columns: int = 100, robust: bool = True) -> Bend | None:
        """The bend with the strongest evidence, if that is strong enough."""
        if self.columns is None or trial.exact:
            return None
        sample = trial.on(self.subject.screen)
        left, lengths = sample.unexplained(self.columns), _lengths(sample, self.columns)
        starts, margins = np.cumsum(self.widths) - self.widths, np.full(len(self.shapes), -np.inf)
        for width in np.unique(self.widths[self.widths <= most_columns]):
            alike = np.flatnonzero(self.widths == width)
            members = starts[alike, None] + np.arange(width)
            directions, ranks = _orthonormal(left[members], lengths[members])
            gains = ((directions @ sample.residuals) ** 2).sum(axis=1)
            for position, gain, df in zip(alike, gains.tolist(), ranks.tolist(), strict=True):
                if 0 < df < sample.df - 1:
                    self.testable = True
                    log_p = alarms.log_p(_f(sample, gain, df), df, sample.df - df)
                    margins[position] = alarms.margin(log_p, alarms.LINEARITY * self.shapes[position].share)
        for position in np.argsort(-margins, kind="stable")[:SHORTLIST]:
            if margins[position] > (0 if sample is trial else WORTH_ALL_ROWS):
                bend = self._test(trial, self.shapes[position], robust)
                if bend.margin > 0:
                    return bend
        return None

    def _test(self, trial: Trial, shape: Shape, robust: bool) -> Bend:
        """An F test on all rows, toned down where uneven spread or dependent rows could have led it."""
        columns = self.subject.weighted(shape.columns(slice(None)))
        (directions,), (df,) = _orthonormal(trial.unexplained(columns)[None], _lengths(trial, columns)[None])
        effects = directions @ trial.residuals
        gain, curve = float(effects @ effects), effects @ directions
        if not 0 < df < trial.df or gain == 0:
            return Bend(shape, columns, 0.0, 0, 0.0)
        room = 1 - trial.leverage - np.einsum("ij,ij->j", directions, directions)
        scores = curve * (trial.residuals - curve) / np.sqrt(np.maximum(room, 1e-6))
        variance = max(trial.rss - gain, trial.noise**2, 1e-15 * trial.rss) / (trial.df - df)
        doubt = self.subject.dependence(scores) * max(1.0, robust * (scores @ scores) / (gain * variance))
        return Bend(shape, columns, gain, df, alarms.log_p(_f(trial, gain, df) / doubt, df, trial.df - df))


def _f(trial: Trial, gain: float, df: int) -> float:
    return gain / df / (max(trial.rss - gain, 1e-15 * trial.rss, trial.noise**2) / (trial.df - df))


def _lengths(trial: Trial, columns: Array) -> Array:
    return np.maximum(np.linalg.norm(trial.times_scale(columns), axis=1), 1e-300)


def _orthonormal(left: Array, lengths: Array) -> tuple[Array, Array]:
    """For a stack of shapes: orthonormal columns, zero where the model holds one already, and their counts."""
    left = left / lengths[:, :, None]
    sizes, rotations = np.linalg.eigh(left @ left.transpose(0, 2, 1))
    new = sizes > 1e-11
    whiteners = rotations / np.sqrt(np.where(new, sizes, np.inf))[:, None, :]
    return whiteners.transpose(0, 2, 1) @ left, new.sum(axis=1)
