"""Findings about time: a shared drift, a missing trend, a season, or plain persistence."""

from functools import partial

import numpy as np

from regress.diagnosis import policy
from regress.diagnosis.checks import phrases
from regress.diagnosis.checks.independence import remedies
from regress.diagnosis.checks.independence.harm import SLIGHT, Harm
from regress.diagnosis.finding import Level, Statement
from regress.diagnosis.remedies.errors import relative_changes
from regress.diagnosis.structure.scores import LEVEL
from regress.diagnosis.structure.series import Serial
from regress.wording import number, quoted

LACKING = " That takes a model of the series' own past, such as ARIMA, which Regress does not have."


class Autocorrelation(Harm):
    found: Serial

    def __init__(self, found: Serial) -> None:
        super().__init__(found)
        series, errors = found.series, self.fit.uncertainty
        self.time, self.unit = (each.name if each else None for each in (series.time, series.unit))
        self.along = quoted(self.time) if self.time else "the file"
        self.mean_factor = float(np.sqrt(max(found.inflation[LEVEL], 1e-4)))
        # What the errors would be out by if they took the rows for independent, in the units of `excess`.
        self.unmended = np.sqrt(found.inflation.clip(1)) / policy.DEPENDENCE_FACTOR
        self.beyond_errors = found.pattern != "persistence" and self.unmended[self.scores.answers].max() >= 1
        # Errors that adapt to the persistence vary too much for their size to be held against them.
        self.adapts = errors.dependence == 1 and errors.lags is None
        # Changes of a series that had little drift alternate. Their errors then run large, which is safe.
        cautious = found.factor < 1 and self.fit.design.models_changes
        self.wrong = self.beyond_errors or (found.wrong and not self.adapts and not cautious)
        self.precedence = 4 if self.wrong else 2
        time = remedies.Time(self.time, self.unit or series.panel_unit, series.tied, series.season[0])
        self.remedies = partial(remedies.for_series, self.fit, time, found.pattern)
        # A forecast that misses as it did one cycle ago could do better, and its intervals do not hold.
        repeats = found.lag > 1 and found.pattern == "persistence" and found.correlation > policy.AFTER_TREND
        self.shifting_season = self.fit.question.predicts and repeats
        if self.shifting_season:
            self.remedies = partial(relative_changes, self.fit)

    def judge(self) -> Level:
        question, pattern = self.fit.question, self.found.pattern
        if self.shifting_season or (self.wrong and not question.predicts):
            return "matters"
        if question.focus or self.found.series.tied:
            return "minor"
        biased = pattern in ("trend", "season") and (self.time is not None or pattern == "season")
        timed = self.time is not None or question.predicts
        wide = timed and not self.fit.uncertainty.dependence and self.mean_factor >= policy.MEAN_ERROR_FACTOR
        return "matters" if biased or wide else "minor"

    def word(self, level: Level) -> Statement:
        found, series = self.found, self.found.series
        apart = "that are neighbours" if found.lag == 1 else f"{found.lag} steps apart"
        within = f" within one {quoted(self.unit)}" if self.unit else ""
        seen = (
            f"{'Mean residuals' if series.tied else 'Residuals'} {apart} along {self.along}{within} have a "
            f"correlation of {number(found.correlation, 2)}."
        )
        title, more = self._pattern()
        return Statement(
            title,
            f"{seen} {more}".rstrip(),
            self.consequence(),
            tuple(filter(None, (self.time, self.unit))),
            find_remedies=self.remedies,
            doubts=self.doubts(level, self.unmended if self.beyond_errors else None) if self.wrong else (),
            grouping=self.unit,
            order=self.time,
            blunts=level == "matters" and found.pattern == "drift",
        )

    def _pattern(self) -> tuple[str, str]:
        found, series = self.found, self.found.series
        if found.pattern == "drift":
            slow = self.scores.names[found.worst]
            danger = (
                "A series that drifts seems to have a trend even when it has none."
                if slow == self.along
                else f"{slow} moves slowly too, and two series that drift look related even when "
                "they are not."
            )
            return f"The series drift along {self.along}", danger
        if found.pattern == "trend":
            share = phrases.share(series.trend[0])
            return f"A trend along {self.along} is missing", f"A straight trend explains {share} of them."
        if found.pattern == "season":
            length, share = series.season[0], phrases.share(series.season[1])
            return (
                f"A season along {self.along} is missing",
                f"A cycle of {length} steps explains {share} of their changes.",
            )
        return (
            f"The errors {'are correlated' if found.correlation > 0 else 'alternate'} along {self.along}",
            "",
        )

    def consequence(self) -> str:
        errors = self.fit.uncertainty
        if self.shifting_season:
            said = "The season changes over the years, so forecasts repeat the last cycle's misses."
            return said + LACKING * (not self.remedies())
        if errors.dependence and self.beyond_errors:
            said = f"The errors in use, {errors.label}, cannot be relied on until that is taken out."
            return said + LACKING * (self.adapts and not self.remedies())
        if self.adapts:
            return f"The errors in use, {errors.label}, allow for this."
        mean = f"The mean prediction's standard error is {phrases.of_shown(self.mean_factor)}."
        if self.fit.question.predicts and not errors.dependence:
            return mean
        said = super().consequence()
        if self.found.pattern == "drift":
            said += " Even that may be too hopeful."
        elif not errors.dependence and not self.wrong and abs(self.mean_factor - 1) >= SLIGHT:
            said += f" {mean}"
        return said
