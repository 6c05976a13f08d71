"""The reasonable variants of a model. Each kind is one function, listed in KINDS."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from regress import wording
from regress.core.sampling import sample_positions
from regress.design.bases import Values
from regress.design.factors import Factor
from regress.design.gaps import gaps_in
from regress.design.spec import Spec, SpecChanges
from regress.diagnosis.robustness.confounding import lost_without
from regress.diagnosis.robustness.effect import Estimate
from regress.diagnosis.robustness.groups import each_group_left_out, with_dummies, within_groups
from regress.diagnosis.robustness.study import Remark, Study, Variant
from regress.diagnosis.unusual import influential_rows
from regress.errors import RegressError
from regress.inference.covariances.mm import ROWS_FOR_ERRORS
from regress.inference.estimators import Generalized
from regress.inference.imputing.imputation import imputed_function
from regress.wording import count, quoted

FEWEST_CLUSTERS = 6
MOST_CONTROLS = 10  # of more, only those that move the estimate most are refitted
SPLINE_DF, FEWEST_VALUES, ROWS_A_COEFFICIENT = 3, 8, 5
MOST_SPLINES = 20


def other_errors(study: Study) -> Iterator[Variant]:
    """Never those that assume more than the errors in use do."""
    fit, spec, errors = study.fit, study.fit.spec, study.fit.uncertainty
    choices: dict[str, SpecChanges] = {}
    if not errors.dependence and errors.label != "HC3":
        choices["robust errors (HC3)"] = {"errors": "HC3"}
    for name in study.groupings:
        if name not in spec.groupings and fit.design.groups(name).max() + 1 >= FEWEST_CLUSTERS:
            wider = (spec.cluster, name) if isinstance(spec.cluster, str) else name
            label = wording.names(wider) if isinstance(wider, tuple) else quoted(name)
            choices[f"errors clustered by {label}"] = {"errors": "classical", "cluster": wider}
    if spec.groupings and spec.errors == "HC1":
        choices["CR2 errors, on the same clusters"] = {"errors": "classical"}
    if (
        spec.order
        and not spec.groupings
        and spec.errors != "HAR"
        and fit.design.column(spec.order).notna().all()
    ):
        choices["errors for a persistent series (HAR)"] = {"errors": "HAR"}
    for words, changes in choices.items():
        changed = replace(replace(spec, lags=None), **changes)
        yield Variant(words[0].upper() + words[1:], f"with {words}", changed, partial(_under, study, changed))


def _under(study: Study, spec: Spec) -> Estimate:
    return study.effect.of(study.fit, study.fit.uncertainty_under(spec))


def other_method(study: Study) -> Iterator[Variant | Remark]:
    fit, formula = study.fit, study.fit.design.formula
    if fit.spec.method != "ls":
        name = "maximum likelihood" if isinstance(fit.estimates, Generalized) else "least squares"
        yield study.variant(f"Ordinary {name}", f"by ordinary {name}", method="ls")
    elif isinstance(fit.estimates, Generalized):
        yield study.variant("Firth's fit", "in Firth's fit", method="firth")
        yield Remark(f"There is no robust fit for {fit.estimates.words.name}.")
    else:
        few = fit.design.n < ROWS_FOR_ERRORS * fit.estimates.whole_rank and not fit.uncertainty.robust
        try:
            model = with_dummies(fit, formula) if formula.absorbed else None
        except RegressError as error:
            yield Remark(f"The robust fit was not tried. {error}")
            return
        errors = "HC3" if few else fit.spec.errors
        yield study.variant("The robust fit", "in the robust fit", model, method="robust", errors=errors)


def flexible_controls(study: Study) -> Iterator[Variant | Remark]:
    design, formula = study.fit.design, study.fit.design.formula
    rows = sample_positions(design.n, 5_000)
    varied = {basis.label for basis, values in design.measurements if _can_curve(values[rows])}
    # A control that is in several terms has been given a form already.
    straight = [
        term
        for term in formula.terms
        if len(term) == 1
        and term[0].function is None
        and term[0].label in varied
        and all(len(study.controls.get(name, ())) == 1 for name in study.columns_of(term))
    ]
    room = (design.n // ROWS_A_COEFFICIENT - study.fit.estimates.rank) // (SPLINE_DF - 1)
    moves = _moves(study)
    curved = sorted(straight, key=lambda term: -moves[study.columns_of(term)[0]])[
        : np.clip(room, 0, MOST_SPLINES)
    ]
    if curved:
        terms = ((Factor(t[0].expression, "ns", SPLINE_DF),) if t in curved else t for t in formula.terms)
        names = wording.names((term[0].label for term in curved), 2)
        yield study.variant(
            f"Curves in {names}", "with flexible controls", replace(formula, terms=tuple(terms))
        )
    elif straight:
        yield Remark("There are too few rows to let the controls curve.")


def _can_curve(values: Values) -> bool:
    """Whether the spline's knots, at the thirds, would be apart from each other and from the ends."""
    steps = np.diff(np.quantile(values, [0, 0.3, 0.37, 0.63, 0.7, 1]))
    return len(np.unique(values)) >= FEWEST_VALUES and bool(steps[::2].all())


def each_control_left_out(study: Study) -> Iterator[Variant | Remark]:
    formula, moves = study.fit.design.formula, _moves(study)
    chosen = sorted(moves, key=lambda name: -moves[name])[:MOST_CONTROLS]
    if len(chosen) < len(moves):
        yield Remark(
            f"Of the {len(moves):,} controls, the {len(chosen)} that move the estimate most were tried."
        )
    for name in (name for name in moves if name in chosen):
        terms = tuple(term for term in formula.terms if name not in study.columns_of(term))
        yield study.variant(
            f"Without {quoted(name)}", f"without {quoted(name)}", replace(formula, terms=terms)
        )
    for name in formula.absorbed:
        words = f"ithout the effects of {quoted(name)}"
        yield study.variant(
            f"W{words}", f"w{words}", formula.absorbing(n for n in formula.absorbed if n != name)
        )
    if moves and study.fit.spec.family == "binomial":
        yield Remark(
            "Log odds shrink when a control that predicts the response is left out, even with no confounding."
        )


def _moves(study: Study) -> dict[str, float]:
    """How far leaving out each control would move the estimate."""
    fit, loading = study.fit, study.effect.function(study.fit)[1]
    lost = {name: lost_without(fit, positions) for name, positions in study.controls.items()}
    return {
        name: abs(float((axes @ loading) @ (axes @ fit.estimates.effects))) for name, axes in lost.items()
    }


def flagged_rows(study: Study) -> Iterator[Variant | Remark]:
    """Those that a finding names, and those of high influence."""
    fit, index = study.fit, study.fit.design.index
    named = [row for finding in study.findings if finding.check == "influence" for row in finding.rows]
    rows = index[index.isin(named) | index.isin(index[influential_rows(fit)])].unique().tolist()
    if fit.spec.excluded:
        words = f"the {count(len(fit.spec.excluded), 'excluded row')} back in"
        yield study.variant(f"With {words}", f"with {words}", excluded=())
    if not rows:
        yield Remark("No row is flagged as an outlier or as influential, so none was set aside.")
        return
    first = np.flatnonzero(index.isin(rows) & ~index.duplicated())[:3]
    which = wording.names(fit.design.row_names(first)) if fit.spec.label else wording.rows(rows)
    which = which if len(rows) <= 3 else f"the {len(rows):,} flagged rows"
    excluded = (*fit.spec.excluded, *rows)
    if all(isinstance(row, int) for row in excluded):
        excluded = tuple(sorted(excluded))
    yield study.variant(f"Without {which}", f"without {which}", excluded=excluded)


def imputed_gaps(study: Study) -> Iterator[Variant | Remark]:
    fit, gaps = study.fit, gaps_in(study.fit.design)
    if gaps is None or not gaps.answered.any():
        return

    def measure() -> Estimate:
        row, n = imputed_function(fit, gaps, lambda each: study.effect.function(each)[:2])
        estimate, _, _, p_value, low, high = row.tolist()
        return Estimate(estimate, low, high, p_value, n)

    if gaps.sign_of_none:
        yield Remark(f"The gaps were not imputed. {gaps.sign_of_none}")
    else:
        yield Variant("With the gaps imputed", "with the gaps imputed", None, measure)


def each_remedy(study: Study) -> Iterator[Variant]:
    """Of a minor finding only the first. The effect must stay in the model."""
    for finding in study.findings:
        for remedy in finding.remedies[: None if finding.level == "matters" else 1]:
            # Other kinds cover these, or nothing changes, or the remedy is not meant for estimates.
            if remedy.kind not in ("rows", "centring", "drop", "filling"):
                yield study.fitted(remedy.label, f"with the remedy “{remedy.label}”", remedy.spec)


Kind = Callable[[Study], Iterable[Variant | Remark]]

# By heading, in the order shown and computed. A model that two kinds propose is listed under the first.
KINDS: tuple[tuple[str, Kind], ...] = (
    ("Other errors", other_errors),
    ("Another method", other_method),
    ("Controls", flexible_controls),
    ("Controls", each_control_left_out),
    ("Groups", within_groups),
    ("Groups", each_group_left_out),
    ("Rows", flagged_rows),
    ("Remedies", each_remedy),
    ("Rows", imputed_gaps),
)
