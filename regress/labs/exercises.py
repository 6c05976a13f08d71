"""Homework: for each student a table on the teacher's design, with its own response and a planted fault."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from regress.core.blocks import Array
from regress.design.spec import Spec
from regress.design.syntax import Name
from regress.diagnosis.finding import Finding
from regress.diagnosis.findings import diagnose
from regress.errors import RegressError
from regress.inference.fit import Fit
from regress.labs.worlds import broken, standardized
from regress.wording import quoted

MOST_STUDENTS = 1_000
MOST_ROWS = 2_000
STRENGTHS = (1, 1.4, 2, 3, 4.5)  # tried in turn, until the fault shows


@dataclass(frozen=True)
class Exercise:
    table: pd.DataFrame
    fault: str
    finding: Finding  # the first that Regress reports on this table


@dataclass(frozen=True)
class Course:
    """The teacher's design, with their estimates as the truth."""

    fit: Fit
    response: str  # its name in the students' tables

    @classmethod
    def of(cls, fit: Fit) -> "Course":
        design, formula = fit.design, fit.design.formula
        if (fit.spec.family, fit.spec.method) != ("gaussian", "ls") or fit.estimates.exact:
            raise RegressError("Exercises need a least-squares model that leaves some error.")
        if design.n > MOST_ROWS:
            raise RegressError(f"An exercise has up to {MOST_ROWS:,} rows. Filter your {design.n:,} first.")
        if design.derived or set(formula.response_columns) & set(formula.input_columns):
            raise RegressError("Exercises cannot use lags, changes or the response itself on the right side.")
        name = formula.response_columns[0] if isinstance(formula.response, Name) else "response"
        while name in formula.input_columns:
            name += "_"
        return cls(fit, name)

    @property
    def spec(self) -> Spec:
        """The model that the students are to fit."""
        formula = replace(self.fit.design.formula, response=Name(self.response))
        return Spec(formula.text)

    def table(self, errors: Array) -> pd.DataFrame:
        """Rows are numbered from 1, as they will be when the file is read."""
        design, sigma = self.fit.design, float(self.fit.residuals.std())
        columns = dict.fromkeys([*filter(None, [design.spec.label]), *design.formula.input_columns])
        table = pd.DataFrame({name: design.column(name).to_numpy() for name in columns})
        decimals = 2 - int(np.floor(np.log10(sigma)))
        table[self.response] = np.round(self.fit.fitted + sigma * errors, decimals)
        return table.set_axis(pd.RangeIndex(1, design.n + 1))


Planted = tuple[Array, str] | None  # the errors, and the fault in words; None if the design cannot hold it
Planter = Callable[[Fit, Array, float, np.random.Generator], Planted]


def _curve(fit: Fit, errors: Array, strength: float, random: np.random.Generator) -> Planted:
    measured = [
        pair for pair in fit.design.measurements if pair[1].ndim == 1 and len(np.unique(pair[1])) >= 6
    ]
    if not measured:
        return None
    variable, values = measured[random.integers(len(measured))]
    bend = standardized(np.clip(standardized(np.asarray(values, dtype=float)), -2.5, 2.5) ** 2)
    return errors + random.choice([-1, 1]) * strength * bend, f"A curve in {variable.label}"


def _fan(fit: Fit, errors: Array, strength: float, random: np.random.Generator) -> Planted:
    if not np.ptp(fit.fitted):
        return None
    errors = broken(errors[:, None], "variance", 0.6 * strength**0.5, fit.fitted)[:, 0]
    return errors, "Unequal variance, growing with the fitted value"


def _skew(fit: Fit, errors: Array, strength: float, random: np.random.Generator) -> Planted:
    return broken(errors[:, None], "skew", 0.5 * strength**0.5, fit.fitted)[:, 0], "Skewed errors"


def _wrong_row(fit: Fit, errors: Array, strength: float, random: np.random.Generator) -> Planted:
    leverage = np.where(fit.estimates.leverage < 0.9, fit.estimates.leverage, 0)
    row = random.choice(np.argsort(leverage)[-max(len(errors) // 8, 1) :])
    errors[row] += random.choice([-1, 1]) * 7 * strength
    return errors, f"A wrong response in row {row + 1}, which has high leverage"


# By the check that must report it.
FAULTS: dict[str, Planter] = {
    "linearity": _curve,
    "variance": _fan,
    "normality": _skew,
    "influence": _wrong_row,
}


def exercise(course: Course, student: str, seed: int = 1) -> Exercise:
    """It depends on the student's name and the seed alone, so a late joiner changes nobody's table."""
    random = np.random.default_rng(list(hashlib.sha256(f"{seed} {student}".encode()).digest()))
    for check in random.permutation(list(FAULTS)):
        for strength in STRENGTHS:
            planted = FAULTS[check](course.fit, random.standard_normal(course.fit.design.n), strength, random)
            if planted is None:
                break
            table = course.table(planted[0])
            first = diagnose(Fit(table, course.spec))[0]
            if first.check == check and first.is_remark:
                return Exercise(table, planted[1], first)
    raise RegressError(
        "No planted fault stands out on this design: it has too few rows, or a fault of its own that comes"
        " first."
    )


def numbered(students: int) -> list[str]:
    if not 1 <= students <= MOST_STUDENTS:
        raise RegressError(f"The number of students must lie between 1 and {MOST_STUDENTS:,}.")
    return [f"student {number}" for number in range(1, students + 1)]


def roster(text: str) -> list[str]:
    """One student on each line."""
    students = [" ".join(line.split()) for line in text.splitlines() if line.strip(" \t,;")]
    numbered(len(students))
    folded = pd.Index([student.casefold() for student in students])
    if folded.has_duplicates:
        raise RegressError(f"{quoted(students[folded.duplicated().argmax()])} is on the roster twice.")
    return students


def homework(fit: Fit, students: Sequence[str], seed: int = 1) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each student's table by its file's name, and last the key."""
    course, key = Course.of(fit), []
    truth = {f"true {name}": value for name, value in fit.coefficients["estimate"].items()}
    for place, student in enumerate(students, 1):
        made = exercise(course, student, seed)
        words = re.sub(r"\W+", "-", student.removesuffix(f" {place}")).strip("-")[:40]
        name, found = f"students/{place:03}-{words}.csv", made.finding
        yield name, made.table
        said = {"fault": made.fault, "level": found.level, "finding": f"{found.title}. {found.seen}"}
        key.append({"student": student, "file": name, "formula": course.spec.formula} | said | truth)
    yield "key.csv", pd.DataFrame(key)
