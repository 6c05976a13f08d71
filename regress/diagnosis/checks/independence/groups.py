"""Findings about groups whose rows move together."""

from functools import partial

from regress import wording
from regress.diagnosis import policy
from regress.diagnosis.check import Plain
from regress.diagnosis.checks import phrases
from regress.diagnosis.checks.independence import remedies
from regress.diagnosis.checks.independence.harm import Harm
from regress.diagnosis.finding import Level, Statement
from regress.diagnosis.structure.groups import Grouped
from regress.diagnosis.structure.scores import LEVEL
from regress.wording import count, number, quoted

VISIBLE_CORRELATION = 0.005


class Together(Harm):
    found: Grouped

    def __init__(self, found: Grouped) -> None:
        super().__init__(found)
        if found.column.name in (variable.label for variable, _ in self.fit.design.measurements):
            self.precedence = 2  # a curve in that covariate may be all that its groups share

    def judge(self) -> Level:
        if self.fit.question.predicts:
            return "matters" if self.found.factors[LEVEL] >= policy.MEAN_ERROR_FACTOR else "minor"
        return "matters" if self.found.wrong else "minor"

    def word(self, level: Level) -> Statement:
        found, column, panel = self.found, self.found.column, self.found.panel
        name, time = quoted(column.name), panel.time.name if panel and panel.time else None
        seen = f"{name} forms {count(column.levels, 'group')}, and "
        if panel:
            along = f"along {quoted(time)}" if time else "in the file"
            seen += f"within them, residuals that are neighbours {along} have a correlation of "
            seen += f"{number(panel.correlation, 2)}."
        elif found.evidence > 3 and found.correlation >= VISIBLE_CORRELATION:
            seen += f"two residuals from the same one have a correlation of {number(found.correlation, 2)}."
        else:
            seen += f"the slope of {self.scores.names[found.worst]} differs from one to the next."
        consequence = self.consequence()
        mean = f"The mean prediction's standard error is {phrases.of_shown(found.factors[LEVEL])}."
        if self.fit.question.predicts:
            consequence = mean
        elif level == "minor" and not self.fit.question.focus and found.excess[LEVEL] >= 1:
            consequence += f" {mean}"
        # Shared periods bias a covariate that changes over time, and shared levels blur a comparison within
        # groups. Effects cure both.
        cure_first = column.is_time or found.factor < 1
        return Statement(
            f"Rows of one {name} move together",
            seen,
            consequence,
            tuple(each.name for each in column.parents or [column]) + ((time,) if time else ()),
            plot="order" if panel else "groups",
            find_remedies=partial(remedies.for_groups, self.fit, column.name, time, cure_first),
            doubts=self.doubts(level),
            grouping=column.name,
            order=time,
        )


def omitted(found: Grouped) -> Plain:
    column, fit = found.column, found.scores.fit
    name = quoted(column.name)
    said = Statement(
        f"The residuals differ with {name}",
        f"{name} is not in the model, and its {column.levels} levels have different residuals.",
        "So few levels make a missing covariate, not clusters. Add it, unless the covariates affect it.",
        (column.name,),
        plot="groups",
        find_remedies=partial(remedies.for_omitted, fit, column.name),
        grouping=column.name,
    )
    return Plain("minor", said)


def doubtful(found: Grouped) -> Plain:
    column, fit = found.column, found.scores.fit
    said = Statement(
        f"Cannot tell if rows of one {quoted(column.name)} move together",
        f"A covariate is the same throughout each of the {wording.count(column.levels, 'group')} of "
        f"{quoted(column.name)}. Their rows may move together, though chance could explain what is seen.",
        f"If they do, the standard error of {found.scores.names[found.worst]} is "
        f"{phrases.of_shown(found.factor)}. Where a treatment was given to whole groups, cluster by them.",
        (column.name,),
        plot="groups",
        find_remedies=partial(remedies.for_groups, fit, column.name, None, False),
        grouping=column.name,
    )
    return Plain("unknown", said)
