"""Which covariates are nearly combinations of each other (Belsley, Kuh and Welsch, 1980, chapter 3)."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from regress import wording
from regress.core.blocks import Array

if TYPE_CHECKING:
    from regress.inference.fit import Fit

# A combination of unit-length columns with less than this squared length is a near dependency.
SMALL_EIGENVALUE = 0.1


@dataclass(frozen=True)
class Dependency:
    """Its members come most affected first."""

    condition_index: float
    columns: tuple[str, ...]  # names of coefficients
    terms: tuple[str, ...]  # labels, as in `fit.vif`
    se_inflation: float  # of the first column, from all causes: the root of its VIF

    @property
    def sentence(self) -> str:
        verb = "carry nearly the same information" if len(self.terms) == 2 else "nearly determine each other"
        return (
            f"{wording.names(self.terms)} {verb} (condition index "
            f"{wording.number(self.condition_index, 3)}). The standard error of "
            f"{wording.quoted(self.columns[0])} is {wording.number(self.se_inflation, 2)} times what it "
            "would be with unrelated covariates."
        )


@dataclass(frozen=True)
class Dependencies:
    """The arrays have an entry for each principal direction, from the best determined to the worst."""

    eigenvalues: Array
    condition_indices: Array
    proportions: pd.DataFrame  # directions × estimated columns: each column's variance, shared out
    near: tuple[Dependency, ...]  # the tightest first
    untouched: tuple[str, ...]  # the terms in none of them
    centred: bool

    @property
    def sentences(self) -> list[str]:
        if not self.near:
            return ["No covariate is nearly a combination of the others."]
        sentences = [dependency.sentence for dependency in self.near]
        if self.untouched:
            verb = "is" if len(self.untouched) == 1 else "are"
            sentences.append(f"{wording.names(self.untouched)} {verb} in no near dependency.")
        return sentences


def dependencies(fit: "Fit", centred: bool = True) -> Dependencies:
    """Of the covariates about their means, which agrees with the VIFs, or with the intercept as a column.

    Aliased columns are left out, and a model without an intercept is never centred.
    """
    layout, intercept = fit.design.layout, fit.design.formula.intercept
    skipped = int(centred and intercept)
    positions = np.flatnonzero(fit.parameters.kept)[skipped:]
    names = [layout.names[position] for position in positions]
    inverse = fit.parameters.basis[positions][:, skipped:]
    lengths = np.linalg.norm(np.linalg.inv(inverse), axis=0)
    # The inverse factor's largest singular values are the ones that matter, and the ones that are accurate.
    directions, sizes, _ = np.linalg.svd(inverse * lengths[:, None])
    directions, sizes = directions[:, ::-1], sizes[::-1]
    inflation = (directions * sizes).T ** 2  # each column of this adds up to a VIF
    vif, indices = inflation.sum(axis=0), sizes / sizes[:1]

    owners = {position: term.label for term in layout.terms for position in term.columns}
    labels = [owners.get(position, layout.names[0]) for position in positions.tolist()]
    near: dict[frozenset[str], Dependency] = {}
    for direction in np.flatnonzero(sizes**-2 < SMALL_EIGENVALUE)[::-1]:
        members = _members(inflation[direction])
        terms = tuple(dict.fromkeys(labels[j] for j in members))
        if len(terms) > 1:  # within one term it is only a matter of coding
            columns = tuple(names[j] for j in members)
            found = Dependency(float(indices[direction]), columns, terms, float(np.sqrt(vif[members[0]])))
            near.setdefault(frozenset(terms), found)
    touched = {term for terms in near for term in terms}
    untouched = tuple(label for label in dict.fromkeys(labels) if label not in touched)
    proportions = pd.DataFrame(inflation / vif, columns=names)
    return Dependencies(sizes**-2, indices, proportions, tuple(near.values()), untouched, bool(skipped))


def _members(inflation: Array) -> list[int]:
    """The columns to whose VIF this direction adds 1 or more, and at least the two that it touches most.

    The usual rule, a proportion above one half, loses any column that is in a tighter dependency too.
    """
    ranked = np.argsort(-inflation, kind="stable")
    return ranked[inflation[ranked] >= min(1.0, inflation[ranked[1]] / 2)].tolist()
