"""Collinearity: can the covariates' effects be told apart?"""

from functools import partial

import numpy as np
from scipy import special

from regress.core.blocks import Array
from regress.core.collinearity import generalized_vif
from regress.core.factorization import triangular_inverse
from regress.design.layout import TermColumns
from regress.diagnosis import needs, policy
from regress.diagnosis.check import Case, Check, Evidence, Plain
from regress.diagnosis.checks import phrases
from regress.diagnosis.checks.absorbed_overlap import absorbed_overlap
from regress.diagnosis.checks.overlap import overlap
from regress.diagnosis.dependencies import VISIBLE_VIF, dependencies, exact_dependencies
from regress.diagnosis.finding import LEVELS, Level, Statement
from regress.diagnosis.predictive import ridge_first
from regress.diagnosis.remedies.offers import aliased_count
from regress.diagnosis.remedies.overlap import for_aliased, for_dependency, for_products
from regress.inference.fit import Fit
from regress.inference.question import focus_terms, is_calendar
from regress.wording import count, number, quoted


def measure(case: Case) -> Evidence:
    found = []
    for evidence in filter(None, (look(case.fit) for look in (_aliased, overlap, absorbed_overlap, _near))):
        if evidence.judge() == "matters":  # nothing later could come before it
            return evidence
        found.append(evidence)
    return min(found, key=lambda evidence: LEVELS.index(evidence.judge()))


def _aliased(fit: Fit) -> Evidence | None:
    if not (exact := exact_dependencies(fit)):
        return None
    aliased = tuple(
        name for name, kept in zip(fit.design.names, fit.parameters.kept, strict=True) if not kept
    )
    lost = quoted(aliased[0]) if len(aliased) == 1 else count(len(aliased), "coefficient")
    combined = any(dependency.partners for dependency in exact)
    said = Statement(
        f"{lost} cannot be estimated",
        " ".join(one.sentence for one in exact[:3]) + " The Collinearity tab has more." * (len(exact) > 3),
        f"{count(len(aliased), 'coefficient gets', 'coefficients get')} no estimate"
        + (", and the others take over the effect. Fitted values are unaffected." if combined else ".")
        + " Nothing else is affected." * (not combined),
        aliased,
        find_remedies=partial(for_aliased, fit),
    )
    if not fit.question.focus:
        return Plain(
            "matters" if combined and aliased_count(fit) and not fit.question.predicts else "minor", said
        )
    # The focus is touched if the model cannot tell one of its columns from the others.
    own = [column for term in fit.question.terms for column in term.columns]
    return Plain("matters" if combined and fit.parameters.null_space[own].any() else "minor", said)


def _near(fit: Fit) -> Evidence:
    high, terms = high_vif(fit), _estimated_terms(fit)
    vifs = _vifs(fit, plain := _plain_terms(terms))
    if vifs.max(initial=1) >= high:
        asked = [
            term for term, vif in zip(plain, vifs, strict=True) if vif >= high and term in fit.question.terms
        ]
        vague = vague_terms(fit)
        worst = max(vague or asked or plain, key=lambda term: vifs[plain.index(term)])
        return NearDependency(fit, worst.label, float(vifs[plain.index(worst)]), bool(asked), bool(vague))
    if len(terms) < 2:
        return phrases.nothing_seen("There are no two covariates to overlap.")
    if len(plain) < len(terms):
        vifs = _vifs(fit, terms)
    vif, label = vifs.max(), terms[int(np.argmax(vifs))].label
    if vif >= high:
        said = Statement(
            "Powers or products overlap with their parts",
            f"{quoted(label)} has a VIF of {number(vif, 3)}, but only because some terms are built "
            "from others.",
            "That is harmless: fitted values and the tests of the highest terms are unaffected. The lower "
            "terms describe the point where the covariates are 0.",
            (label,),
            find_remedies=partial(for_products, fit),
        )
        return Plain("minor", said)
    shown = number(vif, 2)
    if vif >= policy.TEXTBOOK_VIF:
        seen = f"The largest VIF is {shown}, but with so few rows unrelated covariates can reach that."
        return Plain("unknown", Statement("Too few rows to tell", seen))
    if vif >= VISIBLE_VIF:
        seen = f"{quoted(label)} overlaps with the others (VIF {shown}), but too little to count as a fault."
        return Plain("clear", Statement("Some overlap", seen))
    return phrases.nothing_seen(
        f"No covariate is nearly a combination of the others. The largest VIF is {shown}."
    )


def vague_terms(fit: Fit) -> list[TermColumns]:
    """Those that the user asks about, and that the others leave too few rows to tell."""
    if fit.question.predicts:
        return []
    plain, t = _plain_terms(_estimated_terms(fit)), fit.coefficients["t"].abs().fillna(0).to_numpy()
    least = max(high_vif(fit), fit.design.n / policy.EFFECTIVE_ROWS)
    asked = [term for term in fit.question.terms if fit.question.focus or not is_calendar(term)]

    def is_clear(term: TermColumns) -> bool:
        """By its own t, or that of a power or product of its column."""
        own = focus_terms(fit.design, term.term[0].columns[0]) or (term,)
        return bool(max(t[one.columns].max() for one in own) >= policy.CLEAR_T)

    vifs = zip(plain, _vifs(fit, plain), strict=True)
    return [term for term, vif in vifs if vif >= least and term in asked and not is_clear(term)]


def _estimated_terms(fit: Fit) -> list[TermColumns]:
    terms, constant = fit.design.layout.terms, _constant_columns(fit)
    return [one for one in terms if fit.parameters.kept[one.columns].any() and one.columns != constant]


def high_vif(fit: Fit) -> float:
    """With few rows for each coefficient, even unrelated covariates explain much of each other."""
    others, df = max(fit.estimates.rank - 2, 1), fit.estimates.df_residual + 1
    by_chance = 1 / special.betaincinv(df / 2, others / 2, policy.ALPHA_COLLINEARITY / (others + 1))
    return float(max(policy.HIGH_VIF * (df + others) / df, by_chance))


class NearDependency(Evidence):
    def __init__(self, fit: Fit, term: str, vif: float, asked: bool, vague: bool) -> None:
        self.fit, self.term, self.vif, self.asked, self.vague = fit, term, vif, asked, vague

    def judge(self) -> Level:
        return "matters" if self.vague else "minor"

    def word(self, level: Level) -> Statement:
        fit, name, vif = self.fit, quoted(self.term), self.vif
        near = [dependency for dependency in dependencies(fit).near if not dependency.structural]
        own = next((dependency for dependency in near if self.term in dependency.terms), None)
        explained = "over 99.9%" if vif > 1_000 else phrases.share(1 - 1 / vif, 1)
        seen = f"The other covariates explain {explained} of {name} (VIF {number(vif, 3)})."
        if len(others := [dependency for dependency in near if dependency is not own]) == 1:
            seen += f" Apart from that, {others[0].clause}."
        elif others:
            seen += f" The model has {len(others)} more near dependencies."
        outcome = ", so each separate effect is uncertain. Predictions for similar rows are unaffected."
        if level != "matters":
            many = fit.design.n / vif >= policy.EFFECTIVE_ROWS
            outcome = (
                f", but {fit.design.n:,} rows make up for that."
                if many
                else ", but the effect is clear all the same."
            )
        consequence = f"That makes a standard error {phrases.times(vif**0.5)} as large{outcome}"
        if fit.question.predicts:
            consequence = "That does no harm to predictions for rows like these."
        elif not self.asked:
            rest = f"the estimate for {quoted(fit.question.focus)}" if fit.question.focus else "the slopes"
            consequence = f"Overlap among controls does no harm to {rest}."
        members = own.terms if own else (self.term,)
        return Statement(
            own.clause if own else f"{name} is nearly a combination of the other covariates",
            seen,
            consequence,
            members,
            find_remedies=partial(ridge_first, fit, partial(for_dependency, fit, members, vague_terms)),
        )


def _constant_columns(fit: Fit) -> range:
    """The intercept, or in its absence the category that is coded in full."""
    layout = fit.design.layout
    for term in () if layout.formula.has_constant else layout.terms:
        if len(term.parts) == 1 and layout.variables[term.parts[0].variable].levels:
            return term.columns
    return range(layout.formula.intercept)


def _plain_terms(terms: list[TermColumns]) -> list[TermColumns]:
    """Less those that are built from the same data columns as earlier terms."""
    plain, used = [], set[str]()
    for term in terms:
        columns = {name for factor in term.term for name in factor.columns}
        if not columns <= used:
            plain.append(term)
        used |= columns
    return plain


def _vifs(fit: Fit, terms: list[TermColumns]) -> Array:
    """VIFs among these terms alone; for a term of several columns, the df-th root of its GVIF."""
    if len(terms) < 2:
        return np.ones(len(terms))
    kept = fit.parameters.kept
    place = np.cumsum(kept) - 1
    constant, *groups = (
        place[columns][kept[columns]]
        for columns in [_constant_columns(fit), *(term.columns for term in terms)]
    )
    columns = triangular_inverse(fit.parameters.basis[kept])[:, np.concatenate([constant, *groups])]
    if np.tril(columns, -1).any():  # as it is unless they are the model's first terms
        columns = np.asarray(np.linalg.qr(columns, mode="r"))
    factor = columns[len(constant) : columns.shape[1], len(constant) :]
    sizes = np.array([len(group) for group in groups])
    ranges = [range(stop - size, stop) for size, stop in zip(sizes, np.cumsum(sizes), strict=True)]
    return generalized_vif(factor, triangular_inverse(factor), ranges) ** (1 / sizes)


CHECK = Check(
    "collinearity",
    "Collinearity",
    (partial(needs.support, "vif"),),
    policy.ALPHA_COLLINEARITY,
    measure,
    "collinearity",
    "None of these terms can go without changing the predictions or the question. The wide intervals are "
    "honest, and only more varied rows can narrow them.",
)
