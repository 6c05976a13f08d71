"""Doubts about the table itself: open readings, codes for missing, copied rows, and the response's copies."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from regress.design.derived import source_columns
from regress.design.gaps import structural_columns
from regress.design.spec import Spec
from regress.design.steps.replay import steps_behind
from regress.diagnosis import policy
from regress.diagnosis.check import SILENT, Case, Check, Evidence, Plain
from regress.diagnosis.checks import phrases
from regress.diagnosis.copies import equal_to_response, made_of_response
from regress.diagnosis.finding import Level, Remedy, Statement
from regress.diagnosis.gaps.loss import answers_of, move_to
from regress.diagnosis.gaps.remedies import attempted, with_step
from regress.inference.fit import Fit
from regress.tables import Decision, doubts_about, duplicated_rows, likely_missing_codes
from regress.tables.editing.conversion import value_text
from regress.tables.editing.step import Step
from regress.wording import UNDEFINED, count, listed, names, number, quoted

MOST_READINGS = 3
PRECEDENCE = 6  # a fault in the table may be the cause of every other finding


@dataclass(frozen=True)
class Fault:
    level: Level
    statement: Statement
    remedy: Remedy | None = None


def measure(case: Case) -> Evidence:
    """All the faults make one finding, under the title of the gravest."""
    fit = case.fit
    faults = [fault for find in (_copied_response, _codes, _duplicates, _readings) for fault in find(fit)]
    if not faults:
        return SILENT
    first, *others = faults = sorted(faults, key=lambda fault: fault.level != "matters")
    more = (f"Also: {each.statement.seen} {each.statement.consequence}" for each in others)
    first_of_all = ["Settle this first: it can cause other findings."] * bool(first.statement.doubts)
    said = replace(
        first.statement,
        consequence=" ".join([first.statement.consequence, *more, *first_of_all]),
        find_remedies=partial(tuple, [fault.remedy for fault in faults if fault.remedy]),
    )
    return Plain(first.level, said, PRECEDENCE)


def columns_read(fit: Fit) -> list[str]:
    """The table's columns that the model reads, and the file's own columns that steps make them of."""
    design, formula = fit.design, fit.design.formula
    read = source_columns([*formula.response_columns, *formula.covariate_columns], design.table.columns)
    read += [*structural_columns(design), *filter(None, [fit.spec.order, fit.spec.unit])]
    read += [rule.column for rule in fit.spec.preparation.filters]
    return list(dict.fromkeys([*read, *steps_behind(design, read)[1]]))


def open_readings(fit: Fit) -> list[Decision]:
    return doubts_about(fit.data, columns_read(fit)) if "doubts" in fit.data.attrs else []


def _readings(fit: Fit) -> Iterator[Fault]:
    """Another reading needs the file, which a fit does not have. So it is described, and is no Remedy."""
    if not (doubts := sorted(open_readings(fit), key=lambda doubt: doubt.option is None)):
        return
    first, more = doubts[0], len(doubts) - MOST_READINGS
    seen = " ".join(doubt.note for doubt in doubts[:MOST_READINGS])
    advice = "Check it against the file."
    if first.option:
        choices = " or ".join(quoted(choice) for choice, _ in first.choices[:3])
        option = ": ".join(filter(None, (quoted(first.option), choices)))
        advice = f"The estimates rest on that reading, so confirm or change it (option {option})."
    yield Fault(
        "matters" if first.option else "minor",
        Statement(
            f"The reading of {quoted(first.column) if first.column else 'the file'} is in doubt",
            seen + (f" The file has {count(more, 'more such doubt')}." if more > 0 else ""),
            advice,
            tuple(dict.fromkeys(doubt.column for doubt in doubts if doubt.column)),
        ),
    )


def _codes(fit: Fit) -> Iterator[Fault]:
    design, preparation = fit.design, fit.spec.preparation
    levelled = {
        *(basis.label for basis, _ in design.categories),
        *design.formula.absorbed,
        *fit.spec.groupings,
    }
    own = design.before_steps
    columns = [name for name in columns_read(fit) if name in own and name not in levelled]
    if not (codes := likely_missing_codes(own, columns)):
        return
    # A code that a filter or an exclusion has taken out already does no harm.
    cells = design.unfiltered if any(step.kind == "stack" for step in preparation.steps) else own
    holding = {
        (name, code): design.index.isin(cells.index[(cells[name] == code).fillna(False)])
        for name, code in codes
        if name in cells
    }
    if not (codes := [entry for entry, rows in holding.items() if rows.any()]):
        return
    rows = np.flatnonzero(np.logical_or.reduce([holding[entry] for entry in codes]))
    spec = replace(
        fit.spec, preparation=replace(preparation, missing_codes=(*preparation.missing_codes, *codes))
    )
    level, effect = _effect(fit, spec)
    each = listed((f"{quoted(value_text(code))} in {quoted(name)}" for name, code in codes), 4)
    one = len(codes) == 1
    yield Fault(
        level,
        Statement(
            f"{each} looks like a code for missing" if one else "Some values look like codes for missing",
            f"{'It lies' if one else each + ' lie'} apart from the rest, in {phrases.rows(fit, rows)}.",
            f"{'It is' if one else 'They are'} fitted as measured. Without those rows, {effect}.",
            tuple(dict.fromkeys(name for name, _ in codes)),
            tuple(design.index[rows].tolist()),
            doubts=_doubted(fit, level),
        ),
        Remedy(
            f"Mark {each if one else 'them'} as missing", "Check the table's codebook first.", spec, "data"
        ),
    )


def _duplicates(fit: Fit) -> Iterator[Fault]:
    """Columns that the user ignores still tell rows apart."""
    design = fit.design
    if not len(copies := duplicated_rows(design.unfiltered)):
        return
    spec = with_step(fit.spec, Step("drop_duplicates"))
    after = attempted(fit, spec)
    if after is None or not (amount := design.n - after.design.n):
        return
    level, effect = _effect(fit, spec, after)
    yield Fault(
        level,
        Statement(
            "Some rows are in the table more than once",
            f"{count(amount, 'row is an exact copy', 'rows are exact copies')} of earlier rows.",
            f"If that is a mistake, the standard errors are too small. Without the copies, {effect}.",
            rows=tuple(copies[copies.isin(design.index)].tolist()),
            doubts=_doubted(fit, level),
        ),
        Remedy("Drop the copies", "Keep them if separate cases can agree in every column.", spec, "data"),
    )


def _copied_response(fit: Fit) -> Iterator[Fault]:
    design = fit.design
    made = made_of_response(design)
    if not (columns := made or equal_to_response(design)):
        return
    which, response = names(columns), quoted(design.response_label)
    terms = (term for term in design.formula.terms if not any({*part.columns} & {*columns} for part in term))
    spec = replace(fit.spec, formula=replace(design.formula, terms=tuple(terms)).text)
    seen = (
        f"{which} and {response} are made of the same values."
        if made
        else f"{which} is {response} on another scale, to within rounding."
    )
    after = attempted(fit, spec)
    shares = [number(each.statistics.r_squared, 3) for each in (fit, after) if each]
    worth = f" Without it, R² goes from {shares[0]} to {shares[-1]}." * bool(
        after and UNDEFINED not in shares
    )
    reason = "A covariate must be known without the response. Its value in an earlier period is fine."
    yield Fault(
        "matters",
        Statement(
            "The response is on both sides of the model",
            seen,
            "The fit looks far better than it is, the other coefficients lose their meaning, and nothing new "
            f"can be predicted.{worth}",
            tuple(columns),
            doubts=_doubted(fit, "matters"),
        ),
        Remedy(f"Leave out {which}", reason, spec, "data") if after else None,
    )


def _effect(fit: Fit, spec: Spec, after: Fit | None = None) -> tuple[Level, str]:
    """What a repair does to the answers, or else to their standard errors."""
    if (after := after or attempted(fit, spec)) is None:
        return "matters", "the model cannot be fitted"
    move = move_to(fit, answers_of(after))
    before_errors, errors = (
        dict(zip(each.question.labels, each.uncertainty.std_errors(each.question.loadings), strict=True))
        for each in (fit, after)
    )
    ratios = {
        name: errors[name] / error for name, error in before_errors.items() if error and errors.get(name)
    }
    name = max(ratios, key=lambda name: abs(np.log(ratios[name])), default=None)
    if move.matters or name is None or max(ratios[name], 1 / ratios[name]) < policy.ERROR_FACTOR:
        return "matters" if move.matters else "minor", str(move)
    return "matters", f"the standard error of {quoted(name)} is {phrases.of_shown(ratios[name])}"


def _doubted(fit: Fit, level: Level) -> tuple[str, ...]:
    return tuple(fit.design.names[position] for position in fit.question.positions if level == "matters")


CHECK = Check(
    "data",
    "Data",
    (),
    0.0,  # it makes no statistical test
    measure,
    "fitted",
    "Only you can tell which reading is right. Choose it, and the file is read again.",
)
