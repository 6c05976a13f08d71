"""Curves and interactions that the model lacks."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array
from regress.core.trial import Trial, orthonormalize
from regress.diagnosis import policy
from regress.diagnosis.search import p_values
from regress.diagnosis.search.candidates import Candidate, candidates
from regress.diagnosis.search.subject import Covariate, Subject

SHORTLIST = 2  # how many candidates go on to the full test
CLOSE_MARGIN = 5.0
# A small experiment measures its spread badly, so for unequal slopes the deflated p may be this much larger.
LENIENCE = 4.0
DECISIVE_MARGIN = 25.0  # a margin that uneven spread could hardly fake


@dataclass(frozen=True, eq=False)
class MissingTerm:
    candidate: Candidate
    columns: Array  # on all rows, weighted as the fit is
    gain: float  # the fall in the RSS
    df: int
    log_p: float

    @property
    def margin(self) -> float:
        return p_values.margin(self.log_p, policy.ALPHA_LINEARITY * self.candidate.share)


class TermSearch:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.candidates = candidates(subject)
        blocks = [candidate.columns(subject.screen) for candidate in self.candidates]
        self.widths = np.array([len(block) for block in blocks], dtype=int)
        self.columns = subject.weighted(np.vstack(blocks), subject.screen) if blocks else None
        self.testable = False  # whether any candidate has been something that the model did not hold already

    def best(self, trial: Trial) -> MissingTerm | None:
        """The term with the strongest evidence, if that is strong enough."""
        return next(self._significant(trial, np.ones(len(self.candidates), dtype=bool), robust=True), None)

    def through_all_rows(self, trial: Trial, along: Covariate | None, simple: bool) -> Iterator[MissingTerm]:
        """Terms that may rest on a few rows, along one covariate or any. `simple` allows two columns."""
        own = np.array([candidate.covariates == (along,) for candidate in self.candidates], dtype=bool)
        return self._significant(
            trial, (self.widths <= 2) | (not simple) if along is None else own, robust=False
        )

    def likeliest(self, trial: Trial, most: int) -> list[tuple[str, ...]]:
        """The covariates of the terms nearest to significance, other than curves in the fitted value."""
        margins = self._screened(trial, np.ones(len(self.candidates), dtype=bool))[1]
        ranked = (
            self.candidates[at].covariates
            for at in np.argsort(-margins, kind="stable")
            if margins[at] > -np.inf
        )
        return list(dict.fromkeys(tuple(one.label for one in own) for own in ranked if own[0].expression))[
            :most
        ]

    def _screened(
        self, trial: Trial, allowed: NDArray[np.bool_]
    ) -> tuple[dict[int, tuple[float, int, float]], Array]:
        """On the sample: each testable candidate's share of the RSS, df and log p; and every margin."""
        margins, on_sample = np.full(len(self.candidates), -np.inf), {}
        if self.columns is None or trial.exact:
            return {}, margins
        sample = trial.on(self.subject.screen)
        left, lengths = sample.unexplained(self.columns), sample.lengths(self.columns)
        starts = np.cumsum(self.widths) - self.widths
        for width in np.unique(self.widths[allowed]):
            alike = np.flatnonzero(allowed & (self.widths == width))
            members = starts[alike, None] + np.arange(width)
            directions, ranks = orthonormalize(left[members], lengths[members])
            gains = ((directions @ sample.residuals) ** 2).sum(axis=1)
            for position, gain, df in zip(alike, gains.tolist(), ranks.tolist(), strict=True):
                if 0 < df < sample.df - 1:
                    self.testable = True
                    log_p = p_values.log_p(_f(sample, gain, df), df, sample.df - df)
                    on_sample[int(position)] = gain / sample.rss, df, log_p
                    margins[position] = p_values.margin(
                        log_p, policy.ALPHA_LINEARITY * self.candidates[position].share
                    )
        return on_sample, margins

    def _significant(self, trial: Trial, allowed: NDArray[np.bool_], robust: bool) -> Iterator[MissingTerm]:
        on_sample, margins = self._screened(trial, allowed)
        sampled, ranked = not isinstance(self.subject.screen, slice), np.argsort(-margins, kind="stable")
        # A far stronger curve may be what fakes unequal slopes, so then it is taken out first.
        asked = [
            at
            for at in ranked
            if self.candidates[at].asked and margins[at] > max(0, margins.max() - CLOSE_MARGIN)
        ]
        for position in dict.fromkeys([*asked[:1], *ranked[:SHORTLIST]]):
            candidate = self.candidates[position]
            if sampled and robust and len(trial.added):
                # A further term only refines the first, so decisive evidence on the sample is enough.
                if margins[position] > DECISIVE_MARGIN:
                    columns = self.subject.weighted(candidate.columns(slice(None)))
                    share, df, log_p = on_sample[position]
                    yield MissingTerm(candidate, columns, share * trial.rss, df, log_p)
            elif margins[position] > (0 if not sampled or len(trial.added) else p_values.SCREENING_MARGIN):
                term = self._test(trial, candidate, robust)
                if term.margin > 0:
                    yield term

    def _test(self, trial: Trial, candidate: Candidate, robust: bool) -> MissingTerm:
        """An F test on all rows, with F divided by what uneven spread or dependent rows inflate it by."""
        columns = self.subject.weighted(candidate.columns(slice(None)))
        (directions,), (df,) = orthonormalize(trial.unexplained(columns)[None], trial.lengths(columns)[None])
        effects = directions @ trial.residuals
        gain, curve = float(effects @ effects), effects @ directions
        if not 0 < df < trial.df or gain == 0:
            return MissingTerm(candidate, columns, 0.0, 0, 0.0)
        one_minus_leverage = 1 - trial.leverage - np.einsum("ij,ij->j", directions, directions)
        scores = curve * (trial.residuals - curve) / np.sqrt(np.maximum(one_minus_leverage, 1e-6))
        variance = max(trial.rss - gain, trial.rounding**2, 1e-15 * trial.rss) / (trial.df - df)
        inflation = self.subject.dependence(scores) * max(1.0, robust * (scores @ scores) / (gain * variance))
        plain, log_p = (p_values.log_p(_f(trial, gain, df) / by, df, trial.df - df) for by in (1, inflation))
        if candidate.asked:
            log_p = max(plain, log_p - np.log(LENIENCE))
        return MissingTerm(candidate, columns, gain, int(df), log_p)


def _f(trial: Trial, gain: float, df: int) -> float:
    return gain / df / (max(trial.rss - gain, 1e-15 * trial.rss, trial.rounding**2) / (trial.df - df))
