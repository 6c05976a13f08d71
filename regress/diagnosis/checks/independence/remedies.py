"""Remedies for dependent rows. A cure changes the model to end the dependence; a patch allows for it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regress import wording
from regress.core.groups import is_constant_within
from regress.design.bases.polynomial import Polynomial
from regress.design.derived import follows_time, inner_columns, source_columns
from regress.design.design import grouping_columns
from regress.design.factors import Factor
from regress.design.formula import Formula, Term, term_text
from regress.design.levels import is_category
from regress.design.notation import quote_name, write
from regress.design.spec import SpecChanges
from regress.design.syntax import Text
from regress.diagnosis.finding import Remedy
from regress.diagnosis.partial import row_shares
from regress.diagnosis.remedies.offers import aliased_count, offer
from regress.diagnosis.structure.series import Pattern
from regress.errors import RegressError
from regress.inference.fit import Fit
from regress.inference.question import NUISANCE_LEVELS
from regress.wording import quoted

LEAST_KEPT = 0.5  # of the rows; changes lose each series' first, and clusters the rows that have none
FEWEST_CLUSTERS = 3
FEWEST_TICKS = 8
MOSTLY_ONE_ROW = 0.8  # of all that bears on an answer
SEASON_NAMES = {4: "quarter", 12: "month"}


class Time(NamedTuple):
    order: str | None  # None for the file's order
    unit: str | None
    tied: bool  # several rows share each period
    season: int  # its length, or 0


def for_groups(fit: Fit, name: str, time: str | None, cure_first: bool) -> tuple[Remedy, ...]:
    cures, patches = _holding(fit, effects(fit, name)), _holding(fit, _clusters(fit, name, time))
    # A third grouping would only take the place of one that is needed.
    return cures + patches if cure_first or len(fit.spec.groupings) > 1 else patches + cures


def for_omitted(fit: Fit, name: str) -> tuple[Remedy, ...]:
    return _holding(fit, effects(fit, name))


def for_few_clusters(fit: Fit) -> tuple[Remedy, ...]:
    reason = (
        "They correct for each cluster's pull on the fit, and test by permutation where one or two clusters "
        "carry an estimate."
    )
    return _holding(fit, [offer(fit, "errors", "Use CR2 errors", reason, errors="classical")])


def for_series(fit: Fit, time: Time, pattern: Pattern) -> tuple[Remedy, ...]:
    cures = {
        "drift": [_changes, _trend],
        "trend": [_trend, _changes],
        "season": [_season],
        "persistence": [],
    }[pattern]
    offers = [*(remedy for cure in cures for remedy in cure(fit, time)), *_robust(fit, time)]
    if time.tied and time.order:
        offers = [*effects(fit, time.order), *offers]
    return _holding(fit, offers)


def _holding(fit: Fit, remedies: Iterable[Remedy]) -> tuple[Remedy, ...]:
    """Those that can be fitted, and that keep most rows and every coefficient that the user reads."""
    held = []
    for remedy in remedies:
        if replace(remedy.spec, chosen_by=fit.spec.chosen_by) == fit.spec:
            continue
        try:
            after = fit if fit.allows(remedy.spec) else Fit(fit.data, remedy.spec)
        except RegressError:
            continue
        whole = after.design.n >= LEAST_KEPT * fit.design.n and aliased_count(after) <= aliased_count(fit)
        if whole and not _rests_on_one_change(fit, after):
            held.append(remedy)
    return tuple(held)


def _rests_on_one_change(fit: Fit, after: Fit) -> bool:
    """A covariate that steps once, as a new law does, leaves one row to tell its effect on the changes."""
    if fit.design.models_changes or not after.design.models_changes or after.spec.unit:
        return False
    shares = np.square(row_shares(after, after.question.loadings))
    return bool((shares.max(axis=1) > MOSTLY_ONE_ROW * shares.sum(axis=1)).all())


def _clusters(fit: Fit, name: str, time: str | None) -> Iterator[Remedy]:
    groups = fit.design.groups(name)
    if groups.max() + 1 < FEWEST_CLUSTERS:
        return
    # Clusters in use that lie within the new ones have nothing to add.
    apart = [each for each in fit.spec.groupings if not is_constant_within(fit.design.groups(each), groups)]
    others = apart[:1]
    changes: SpecChanges = {"cluster": (others[0], name) if others else name, "lags": None}
    if not fit.spec.groupings:
        changes["errors"] = "classical"
    if time and fit.spec.order is None and not any(map(follows_time, fit.design.derived.values())):
        changes |= {"order": time, "unit": name}
    reason = f"Keeps the coefficients, and lets their standard errors allow for rows of one {quoted(name)}."
    if missing := int((groups < 0).sum()):
        reason += f" It leaves out the {wording.count(missing, 'row')} with no {quoted(name)}."
    yield offer(fit, "errors", f"Cluster by {wording.names([*others, name])}", reason, **changes)


def effects(fit: Fit, name: str) -> Iterator[Remedy]:
    """A level for each group: absorbed if they are many and the estimator can, else as a category."""
    design, formula = fit.design, fit.design.formula
    if len(grouping_columns(design.frame, name)) > 1 or name in formula.absorbed:
        return
    if any(name in source_columns(inner_columns(variable.expression)) for variable, _ in design.categories):
        return
    if name in source_columns(factor.label for term in fit.question.terms for factor in term.term):
        return  # its own slope is among the answers
    reason = f"Compares rows only within one {quoted(name)}, so all that they share drops out."
    label = f"Add an effect for each {quoted(name)}"
    if (
        design.groups(name).max() + 1 >= NUISANCE_LEVELS
        and "residual_checks" not in fit.estimates.unsupported
    ):
        yield offer(fit, "term", label, reason, formula.absorbing([*formula.absorbed, name]))
    elif design.groups(name).max() < design.n / 20:
        term = quote_name(name) if is_category(design.frame[name]) else f"factor({quote_name(name)})"
        yield offer(fit, "term", label, reason, formula=_with(formula, term))


def _with(formula: Formula, term: str) -> str:
    return _written(formula, write(formula.response), [*map(term_text, formula.terms), term])


def _written(formula: Formula, response: str, terms: list[str]) -> str:
    parts = [
        *([] if formula.has_constant else ["0"]),
        *terms,
        *(f"offset({write(o)})" for o in formula.offsets),
    ]
    effects = f" | {' + '.join(map(quote_name, formula.absorbed))}" if formula.absorbed else ""
    return f"{response} ~ {' + '.join(parts) or '1'}{effects}"


def _in_time(time: Time, formula: str) -> SpecChanges:
    return {"formula": formula, "order": time.order, "unit": time.unit}


def _is_date(fit: Fit, time: Time) -> bool:
    return time.order is not None and fit.design.frame[time.order].dtype.kind == "M"


def _trend(fit: Fit, time: Time) -> Iterator[Remedy]:
    term = f"trend({quote_name(time.order)})" if time.order and _is_date(fit, time) else "trend()"
    reason = "Compares the series apart from their steady rise or fall, which would pass for an effect."
    if term not in fit.design.derived and not _clocks(fit, time):
        yield offer(fit, "term", "Add a trend", reason, **_in_time(time, _with(fit.design.formula, term)))


def _clocks(fit: Fit, time: Time) -> set[str]:
    """The covariates, such as the year, that tick evenly along the series and so are a trend already."""
    rows, found = fit.design.row_order(time.order) if time.order else slice(None), set()
    for variable, values in fit.design.measurements:
        ticks = (steps := np.diff(values[rows]))[steps != 0]
        if len(ticks) > FEWEST_TICKS and 0 < 0.9 * np.median(ticks) < ticks.min():
            found.add(variable.label)
    return found


def _season(fit: Fit, time: Time) -> Iterator[Remedy]:
    dated = time.order and _is_date(fit, time) and time.season in SEASON_NAMES
    term = f"season({quote_name(str(time.order)) if dated else time.season})"
    label = f"Add a season of {time.season} steps"
    if dated and fit.design.column(str(time.order)).dt.month.nunique() == time.season:
        label = f"Add an effect for each {SEASON_NAMES[time.season]}"
    else:
        term = f"season({time.season})"
    reason = "Gives each part of the cycle its own level, which takes the cycle out of the errors."
    if term not in fit.design.derived:
        yield offer(fit, "term", label, reason, **_in_time(time, _with(fit.design.formula, term)))


def _changes(fit: Fit, time: Time) -> Iterator[Remedy]:
    """Both sides as changes from the period before, so that each coefficient keeps its meaning."""
    formula, unsupported = fit.design.formula, fit.estimates.unsupported
    if (
        fit.design.models_changes
        or formula.offsets
        or "residual_checks" in unsupported
        or (time.tied and not time.unit)
    ):
        return
    clocks = _clocks(fit, time)
    terms = [_changed(fit, term, time, clocks) for term in formula.terms]
    if None in terms:
        return
    absorbed = tuple(name for name in formula.absorbed if name != time.unit)
    text = _written(
        replace(formula, absorbed=absorbed, intercept=True),
        f"diff({write(formula.response)})",
        [each for term in terms for each in term or ()],
    )
    reason = (
        "Asks whether the series change together from one period to the next, which a drift cannot fake. "
        "The slopes keep their units."
    )
    errors: SpecChanges = {"errors": "HC3", "cluster": None, "lags": None}
    if time.unit:  # the units of a panel share each period's shock
        errors = {"errors": "classical", "cluster": time.order, "lags": None}
    yield offer(fit, "response", "Model the changes", reason, **_in_time(time, text) | errors)


def _changed(fit: Fit, term: Term, time: Time, clocks: set[str]) -> list[str] | None:
    """The terms that stand for this one's changes; None where they cannot be written."""
    columns = {name for factor in term for name in source_columns(factor.columns)}
    parts = next(each.parts for each in fit.design.layout.terms if each.term == term)
    bases = [fit.design.layout.variables[part.variable] for part in parts]
    if len(term) == 1 and bases[0].levels:
        return _changed_category(fit, term[0], time, columns)
    if columns <= {time.order, *clocks} and len(term) == 1 and not term[0].degree:
        return [term_text(term)] if fit.question.focus in columns else []  # a trend becomes the intercept
    if len(term) == 1 and isinstance(bases[0], Polynomial):
        inner = write(term[0].expression, 9)
        return [f"diff({inner}{f'^{power}' * (power > 1)})" for power in range(1, term[0].degree + 1)]
    if any(factor.function or basis.levels for factor, basis in zip(term, bases, strict=True)):
        return None
    if len(term) == 1:
        return [f"diff({write(term[0].expression)})"]
    return [f"diff({' * '.join(write(factor.expression, 9) for factor in term)})"]


def _changed_category(fit: Fit, factor: Factor, time: Time, columns: set[str]) -> list[str] | None:
    if time.unit in columns:
        return []  # a unit's own level drops out of its changes
    basis = next(each for each, _ in fit.design.categories if each.expression == factor.expression)
    if columns <= {time.order} or len(basis.levels) > 3 or factor.label in fit.design.derived:
        return [factor.text]  # a season's or a period's effects on the changes span those on the levels
    name = write(factor.expression)
    others = [level for place, level in enumerate(basis.levels) if place != basis.reference]
    return [f"diff({name} == {write(Text(level))})" for level in others]


def _robust(fit: Fit, time: Time) -> Iterator[Remedy]:
    if fit.spec.groupings and not time.order:  # the file's order is too little to give up clusters for
        return
    along = f"along {quoted(time.order)}" if time.order else "in the file"
    reason = f"Keeps the coefficients, and lets their standard errors allow for neighbours {along}."
    changes: SpecChanges = _in_time(time, fit.spec.formula) | {"errors": "HAR", "cluster": None, "lags": None}
    yield offer(fit, "errors", "Use time-series errors (HAR)", reason, **changes)
