"""Which covariates are combinations of each other, exactly or nearly (Belsley, Kuh and Welsch, 1980)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from regress import wording
from regress.core.blocks import Array
from regress.core.collinearity import near_dependencies
from regress.inference.fit import Fit
from regress.wording import number, quoted

# A combination of unit-length columns with less than this squared length is a near dependency.
SMALL_EIGENVALUE = 0.1
VISIBLE_VIF = 5.0  # from here on, an overlap is mentioned


@dataclass(frozen=True)
class ExactDependency:
    aliased: list[str]  # the coefficients that get no estimate
    partners: tuple[str, ...]  # none for a constant

    absorbed: tuple[str, ...] = ()  # the model's absorbed categories

    @property
    def sentence(self) -> str:
        one, names = len(self.aliased) == 1, wording.names(self.aliased, 4)
        if not self.partners:
            where = f"beyond the effects of {wording.names(self.absorbed)}" if self.absorbed else ""
            return f"{names} {'does' if one else 'do'} not vary {where or 'among the rows in use'}."
        kind = "is an exact combination" if one else "are exact combinations"
        effects = " and the absorbed effects" if self.absorbed else ""
        return f"{names} {kind} of {wording.names(self.partners, 4)}{effects}."


@dataclass(frozen=True)
class Dependency:
    terms: tuple[str, ...]  # labels, as in `fit.vif`, the most affected first
    column: str  # the most affected coefficient
    se_inflation: float | None  # the root of its VIF; None without an intercept, as the VIF is then uncentred
    structural: bool  # whether the terms share a data column, as `x` and `x:z` do

    @property
    def clause(self) -> str:
        verb = "carry nearly the same information" if len(self.terms) == 2 else "nearly determine each other"
        return f"{wording.names(self.terms, 4 + (len(self.terms) == 5))} {verb}"

    @property
    def sentence(self) -> str:
        if self.structural:
            return f"{wording.names(self.terms)} overlap, as terms that are built from one column often do."
        if self.se_inflation is None:
            return f"{self.clause}."
        return (
            f"{self.clause}. The standard error of {quoted(self.column)} is {number(self.se_inflation, 2)} "
            "times what it would be with unrelated covariates."
        )


@dataclass(frozen=True)
class Dependencies:
    """The arrays have an entry for each principal direction, from the best determined to the worst."""

    eigenvalues: Array
    condition_indices: Array
    proportions: pd.DataFrame  # directions × estimated columns: each column's variance, shared out
    exact: list[ExactDependency]
    near: tuple[Dependency, ...]  # the tightest first
    untouched: tuple[str, ...]  # the terms in none of them

    @property
    def sentences(self) -> list[str]:
        sentences = [dependency.sentence for dependency in self.exact] + [one.sentence for one in self.near]
        if sentences and self.untouched:
            verb = "is" if len(self.untouched) == 1 else "are"
            sentences.append(f"{wording.names(self.untouched)} {verb} in no near dependency.")
        return sentences or ["No covariate is nearly a combination of the others."]


def dependencies(fit: Fit, centred: bool = True) -> Dependencies:
    """`centred=False` makes the intercept a column of the arrays. The dependencies stay those of the VIFs."""
    fit.estimates.require("vif")
    layout, intercept = fit.design.layout, int(fit.design.formula.intercept)
    names, inverse = _inverse_factor(fit, intercept)
    vifs = np.square(inverse).sum(axis=1)
    # The inverse factor's largest singular values are the ones that matter, and the ones that are accurate.
    count = int((np.linalg.svd(inverse, compute_uv=False) > SMALL_EIGENVALUE**-0.5).sum())
    owners = {layout.names[position]: term for term in layout.terms for position in term.columns}
    near: dict[frozenset[str], Dependency] = {}
    for members in near_dependencies(inverse, count, fit.estimates.df_residual + 1):
        terms = {owners[names[j]].label: owners[names[j]].term for j in members}
        used = [{name for factor in term for name in factor.columns} for term in terms.values()]
        structural = sum(map(len, used)) > len(set().union(*used))
        inflation = float(np.sqrt(vifs[members[0]])) if layout.formula.has_constant else None
        if len(terms) > 1:  # within one term it is only a matter of coding
            near.setdefault(
                frozenset(terms), Dependency(tuple(terms), names[members[0]], inflation, structural)
            )
    exact = exact_dependencies(fit)
    touched = {owners[name].label for one in exact for name in (*one.aliased, *one.partners)}.union(*near)
    untouched = tuple(term.label for term in layout.terms if term.label not in touched)

    if not centred:
        names, inverse = _inverse_factor(fit, 0)
    directions, sizes, _ = np.linalg.svd(inverse)
    sizes = sizes.clip(max(len(sizes), 1) ** -0.5)  # no eigenvalue can exceed the number of columns
    parts, sizes = (directions * sizes).T[::-1] ** 2, sizes[::-1]  # each column of `parts` adds up to a VIF
    proportions = pd.DataFrame(parts / parts.sum(axis=0), columns=names)
    return Dependencies(sizes**-2, sizes / sizes[:1], proportions, exact, tuple(near.values()), untouched)


def _inverse_factor(fit: Fit, skipped: int) -> tuple[list[str], Array]:
    """The estimated columns, and W such that WW' inverts their cross-products at unit length."""
    positions = np.flatnonzero(fit.parameters.kept)[skipped:]
    inverse = fit.parameters.basis[positions][:, skipped:]
    lengths = np.linalg.norm(np.linalg.inv(inverse), axis=0)
    return [fit.design.names[position] for position in positions], inverse * lengths[:, None]


def exact_dependencies(fit: Fit) -> list[ExactDependency]:
    """Aliased columns that are made of the same partners are listed together."""
    layout, kept = fit.design.layout, fit.parameters.kept
    found: dict[tuple[str, ...], list[str]] = {}
    for position, relation in zip(np.flatnonzero(~kept), fit.parameters.null_space.T, strict=True):
        partners = tuple(layout.names[j] for j in np.flatnonzero((relation != 0) & kept) if layout.columns[j])
        found.setdefault(partners, []).append(layout.names[position])
    return [
        ExactDependency(aliased, partners, layout.formula.absorbed) for partners, aliased in found.items()
    ]


def vif_caption(fit: Fit) -> str:
    """What the largest VIF means for an interval, or "" where it is small or uncentred."""
    inflation = fit.vif["se_inflation"].dropna()
    if not fit.design.formula.has_constant or not (inflation**2 >= VISIBLE_VIF).any():
        return ""
    name, terms = inflation.idxmax(), fit.design.layout.terms
    used = {term.label: {column for factor in term.term for column in factor.columns} for term in terms}
    if any(used[str(name)] & columns for label, columns in used.items() if label != name):
        return (
            f"{quoted(name)} shares a column with other terms, so its VIF depends on where zero is. Centring "
            "can lower that VIF, but leaves the fitted values and the highest terms' intervals as they are."
        )
    times = number(inflation.max(), 2)
    return f"Its overlap with the other terms makes the interval of {quoted(name)} {times} times as wide."
