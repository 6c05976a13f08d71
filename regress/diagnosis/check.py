"""What a check is made of. It measures, judges that against `policy`, and words the result."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from regress.core.checkpoints import checkpoint
from regress.diagnosis.finding import Finding, Level, NamedTest, Plot, Statement
from regress.diagnosis.search.causes import Causes, find_causes
from regress.diagnosis.search.refits import Refits, find_refits
from regress.diagnosis.search.subject import Subject
from regress.diagnosis.search.wild_values import WildValues, find_wild_values
from regress.diagnosis.structure.search import Structure, own_structure
from regress.inference.fit import Fit
from regress.inference.predicting.averages import generalized


@dataclass(frozen=True)
class Case:
    """A fit under diagnosis. Each search runs once, when a check first asks for it."""

    fit: Fit
    order: str | None

    @cached_property
    def _alone(self) -> Subject:
        return Subject(self.fit, self.order)

    @cached_property
    def structure(self) -> Structure | None:
        """The groups and the time order that the residuals show as they are."""
        return own_structure(self.fit, self._alone.trial.basis, self.order)

    @cached_property
    def subject(self) -> Subject:
        """Dependent rows fake curves and uneven spread, so the other searches allow for them."""
        if self.structure:
            self._alone.follow(self.structure)
        return self._alone

    @cached_property
    def wild_values(self) -> WildValues | None:
        return find_wild_values(self.subject)

    @cached_property
    def causes(self) -> Causes:
        return find_causes(self.subject)

    @cached_property
    def refits(self) -> Refits:
        """What `causes` is for least squares, this is for logistic and Poisson regression."""
        return find_refits(self.subject, generalized(self.fit))


class Evidence(ABC):
    """One thing that a check has seen. Making it does the measuring."""

    # Within a level the highest is listed first, as its remedy may cure the others: 4 for what may be the
    # cause of everything, 3 for a missing term, 2 for dependence that makes outliers, 1 for outliers.
    precedence = 0

    @abstractmethod
    def judge(self) -> Level: ...

    @abstractmethod
    def word(self, level: Level) -> Statement: ...


@dataclass
class Plain(Evidence):
    """An outcome with no size to judge, such as that nothing was seen."""

    level: Level
    statement: Statement
    precedence: int = 0

    def judge(self) -> Level:
        return self.level

    def word(self, level: Level) -> Statement:
        return self.statement


# From a check that has nothing to look at, such as the gaps of a complete table. It makes no finding.
SILENT = Plain("clear", Statement("", ""))


@dataclass(frozen=True)
class Check:
    name: str
    heading: str
    needs: tuple[Callable[[Case], Statement | None], ...]  # see `needs`
    false_alarms: float  # the share of sound data sets on which it may speak up
    measure: Callable[[Case], Evidence]
    plot: Plot
    no_remedy: str  # what to do where no remedy holds
    tests: Callable[[Fit, str | None], Iterable[NamedTest | None]] | None = None  # given the order column

    def run(self, case: Case) -> tuple[Finding, int]:
        """The finding and its precedence."""
        checkpoint()
        obstacle = next(filter(None, (need(case) for need in self.needs)), None)
        evidence = Plain("unknown", obstacle) if obstacle else self.measure(case)
        level = evidence.judge()
        said = evidence.word(level)
        tests = tuple if obstacle else partial(self.named_tests, case.fit, case.order or said.order)
        words: dict[str, Any] = vars(said) | {"plot": said.plot or self.plot}
        return Finding(
            check=self.name, level=level, ran=not obstacle, run_tests=tests, **words
        ), evidence.precedence

    def named_tests(self, fit: Fit, order: str | None) -> tuple[NamedTest, ...]:
        """Those that are defined for this fit."""
        return tuple(filter(None, self.tests(fit, order))) if self.tests else ()
