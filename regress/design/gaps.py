"""The rows that a model loses to missing values, and the columns that cost them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regress.core.sampling import sample_positions
from regress.design.derived import source_columns
from regress.design.design import Design, grouping_columns
from regress.design.levels import encode_levels, is_category
from regress.tables.columns import as_numbers
from regress.wording import quoted

Mask = NDArray[np.bool_]
NOTHING = ("0", "no", "none", "false", "n")  # what a cell holds to say that there is none of a thing
FEWEST_GAPS = 5  # with fewer, a pattern may be chance
AGREEMENT = 0.9  # of the rows that have either a gap or such a cell, the share that have both


@dataclass(frozen=True, eq=False)
class Gaps:
    """Each mask has an entry for every row of `design.table`."""

    design: Design
    used: Mask
    blank: dict[str, Mask]  # by column: the rows that are left out and have a gap in it; the costliest first

    @cached_property
    def lost(self) -> Mask:
        return np.logical_or.reduce(list(self.blank.values()))

    @cached_property
    def responses(self) -> list[str]:
        return source_columns(self.design.formula.response_columns, self.design.table.columns)

    @cached_property
    def answered(self) -> Mask:
        """The lost rows that have a response. The others could tell nothing about the slopes."""
        unanswered = [self.blank[name] for name in self.responses if name in self.blank]
        return self.lost & ~np.logical_or.reduce(unanswered) if unanswered else self.lost

    @cached_property
    def covariates(self) -> list[str]:
        """The columns that cost rows which have a response, and that serve as covariates only."""
        design = self.design
        read = source_columns(design.formula.covariate_columns, design.table.columns)
        fixed = {*self.responses, *structural_columns(design), design.spec.order, design.spec.unit}
        return [
            name
            for name, rows in self.blank.items()
            if name in read and name not in fixed and (rows & self.answered).any()
        ]

    @cached_property
    def costs(self) -> pd.DataFrame:
        """By column: the rows with a gap in it, and those that lack nothing else."""
        alone = np.sum(list(self.blank.values()), axis=0) == 1
        counts = [(rows.sum(), (rows & alone).sum()) for rows in self.blank.values()]
        return pd.DataFrame(counts, list(self.blank), ["missing", "alone"])

    def patterns(self, columns: list[str]) -> pd.Series:
        """How many rows have each combination of gaps in these columns, the commonest first."""
        rows = self.used | self.lost
        return pd.DataFrame({name: self.blank[name][rows] for name in columns}).value_counts()

    @cached_property
    def witnesses(self) -> dict[str, tuple[str, str]]:
        """For a covariate that is blank just where another column says "none": that column, and its cell."""
        table = self.design.table
        table = table.iloc[sample_positions(len(table), 5_000)]
        blank = table[self.covariates].isna().to_numpy().T
        found: dict[str, tuple[str, str]] = {}
        for other, cells in table.items() if self.covariates else ():
            for word, nothing in _says_nothing(cells).items():
                both, either = (blank & nothing).sum(axis=1), (blank | nothing).sum(axis=1)
                for position in np.flatnonzero((both >= FEWEST_GAPS) & (both >= AGREEMENT * either)):
                    found.setdefault(self.covariates[position], (str(other), word))
        # A column such as `income_known` is 0 just where `income` is blank, and means the opposite of none.
        return {name: found[name] for name in self.covariates if name in found and not _flags(found[name][0])}

    @property
    def sign_of_none(self) -> str:
        for name, (other, cell) in self.witnesses.items():
            return (
                f"{quoted(name)} is blank where {quoted(other)} is {quoted(cell)}, so a blank may mean none."
            )
        return ""


def _says_nothing(cells: pd.Series) -> dict[str, Mask]:
    if cells.dtype.kind in "fiu":
        return {"0": as_numbers(cells) == 0}
    if not (is_category(cells) and cells.dtype != object):  # objects may be lists, which have no levels
        return {}
    codes, labels = encode_levels(cells)
    return {label: codes == code for code, label in enumerate(labels) if label.casefold() in NOTHING}


def _flags(name: str) -> bool:
    return any(
        word in name.casefold() for word in ("known", "observ", "respon", "measured", "answer", "valid")
    )


def structural_columns(design: Design) -> list[str]:
    """Those that weigh, group or offset the rows."""

    groups = [name for each in design.spec.groupings for name in grouping_columns(design.frame, each)]
    read = [*design.formula.offset_columns, *design.formula.absorbed, *design.weighting_columns]
    return source_columns([*read, *groups], design.table.columns)


def gaps_in(design: Design) -> Gaps | None:
    """None if no row is lost so. The first rows under a lag are lost to the model's form, not to gaps."""
    if design.positions is None:
        return None
    table, formula = design.table, design.formula
    used = np.zeros(len(table), dtype=bool)
    used[design.positions] = True
    left_out = ~used & ~table.index.isin(design.spec.excluded)
    read = [*formula.response_columns, *formula.covariate_columns, *structural_columns(design)]
    unused = design.frame.iloc[~used]  # only these can have gaps in what the model reads
    costly = [name for name in read if unused[name].hasnans]  # not `is.na(x)`, which has no gaps
    blank = {name: table[name].isna().to_numpy() & left_out for name in source_columns(costly, table.columns)}
    ranked = sorted(((name, rows) for name, rows in blank.items() if rows.any()), key=lambda b: -b[1].sum())
    return Gaps(design, used, dict(ranked)) if ranked else None
