"""What predicts each column with gaps. It must hold all that the model does, or the slopes would shrink."""

from collections.abc import Iterator, Mapping
from itertools import permutations, product
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regress.core.blocks import Array, Positions
from regress.core.groups import is_constant_within
from regress.core.matching import Chain, Target
from regress.core.sampling import sample_positions
from regress.design.derived import source_columns
from regress.design.design import Design
from regress.design.layout import Part
from regress.design.levels import encode_levels, is_category
from regress.design.response import Transform, transform_of
from regress.tables.columns import as_numbers

MOST_LEVELS = 40  # a category with more is treated as a grouping
MOST_PARTNERS = 4
MOST_HELPERS = 3  # for each column with gaps
HELPER_CORRELATION = 0.4
FEW_VALUES = 10  # a number with no more takes only values that it has
RESPONSE = 1  # its row of the matrix


class Filling(NamedTuple):
    """Of one column's gaps, in one imputation. Rows are positions."""

    name: str
    gaps: Positions
    donors: Positions
    values: Array | None = None  # those that are finite take the place of the donors'


class Equations:
    """`design` is the model's on a table whose gaps hold any valid values; `missing` marks those cells.

    The rows are put in an order of their own, so that a seed gives the same however the file is sorted.
    """

    def __init__(self, design: Design, missing: Mapping[str, NDArray[np.bool_]]) -> None:
        self.design, self.missing = design, missing
        self.features: list[Array] = [np.ones(design.n), design.response]
        self.places: dict[str, range] = {}  # of each column with gaps, and of each complete part of a term
        self.scales: dict[str, Transform] = {}  # of the continuous columns, as the model transforms them
        self.groupings = {name: design.groups(name) for name in self._grouping_names()}
        self.helpers = self._helpers()
        self._collect()
        matrix = np.array(self.features)
        for name, gaps in missing.items():
            matrix[self.places[name].start : self.places[name].stop, gaps] = np.nan
        self.centres = np.nanmean(matrix, axis=1) * (np.arange(len(matrix)) > 0)
        matrix -= self.centres[:, None]
        self.spreads = np.sqrt(np.nanmean(np.square(matrix), axis=1))
        matrix = np.nan_to_num(matrix / np.where(self.spreads > 0, self.spreads, 1)[:, None])
        self.order = np.argsort(np.random.default_rng(0).random(len(matrix)) @ matrix, kind="stable")
        targets = [self._target(name, gaps) for name, gaps in missing.items()]
        groupings = [codes[self.order] for codes in self.groupings.values()]
        self.chain = Chain(matrix.take(self.order, axis=1), targets, groupings)

    def draw(self, random: np.random.Generator, rounds: int) -> Iterator[Filling]:
        drawn = zip(self.missing, self.chain.rows, self.chain.draw(random, rounds), strict=True)
        for name, (_, gaps), (donors, features) in drawn:
            values = None
            if scale := self.scales.get(name):
                at = self.places[name].start
                values = scale.inverse(features[0] * self.spreads[at] + self.centres[at])
            yield Filling(name, self.order[gaps], self.order[donors], values)

    def _grouping_names(self) -> list[str]:
        design, spec = self.design, self.design.spec
        large = [basis.label for basis, _ in design.categories if len(basis.levels) > MOST_LEVELS]
        names = dict.fromkeys(filter(None, [*design.formula.absorbed, *spec.groupings, spec.unit, *large]))
        return [name for name in names if design.groups(name).min() >= 0]

    def _sources(self, part: Part) -> list[str]:
        return source_columns(part.factor.columns, self.design.table.columns)

    def _add(self, key: str, features: Array) -> None:
        self.places[key] = range(len(self.features), len(self.features) + len(features))
        self.features += list(features)

    def _written(self, part: Part) -> Array:
        """A part's columns, less the dummy of the reference."""
        layout, values = self.design.layout, self.design.values[part.variable]
        if len(levels := layout.variables[part.variable].levels) > MOST_LEVELS:
            return np.empty((0, self.design.n))
        if levels:
            return _dummies(values)
        layout.write_working(part, values, out := np.empty((len(part.pieces), self.design.n)))
        return out

    def _collect(self) -> None:
        design = self.design
        parts = {part.factor.text: part for term in design.layout.terms for part in term.parts}
        for name in self.missing:
            cells, readers = (
                design.column(name),
                [part for part in parts.values() if name in self._sources(part)],
            )
            if len(readers) == 1 and (scale := self._scale(readers[0], cells)):
                self.scales[name] = scale
                self._add(name, design.values[readers[0].variable][None])
                continue
            own = [self._written(part) for part in readers if self._sources(part) == [name]]
            plain = _dummies(encode_levels(cells)[0]) if is_category(cells) else as_numbers(cells)[None]
            self._add(name, np.concatenate(own) if sum(map(len, own)) else plain)
        for text, part in parts.items():
            if not (gappy := self.missing.keys() & self._sources(part)):
                self._add(text, self._written(part))
            elif len(self._sources(part)) > 1:  # as in `I(weight / height^2)`, where `height` is complete
                self._add(text, self._numbers([name for name in self._sources(part) if name not in gappy]))
        self.features += list(self._numbers(self.helpers))
        self.features += [each for each in (design.offset, design.weights) if each is not None]

    def _scale(self, part: Part, cells: pd.Series) -> Transform | None:
        """None unless the column has many values, and enters as itself or as one monotone function."""
        is_plain = (
            part.factor.function is None and part.factor.columns == [cells.name] and part.pieces == (1,)
        )
        if not is_plain or cells.dtype.kind not in "fiu" or cells.nunique() <= FEW_VALUES:
            return None
        return transform_of(part.factor.expression, as_numbers(cells))

    def _numbers(self, names: list[str]) -> Array:
        columns = [
            cells for cells in map(self.design.column, names) if not (is_category(cells) or cells.hasnans)
        ]
        return np.reshape([as_numbers(cells) for cells in columns], (-1, self.design.n))

    def _helpers(self) -> list[str]:
        """Complete numbers outside the model that go closely with a column that has gaps."""
        design, found = self.design, list[str]()
        read = source_columns([*design.formula.response_columns, *design.formula.input_columns], design.table)
        others = [
            str(name)
            for name, dtype in design.table.dtypes.items()
            if dtype.kind in "fiu"
            and name not in read
            and np.isfinite(as_numbers(design.column(str(name)))).all()
        ]
        candidates = self._numbers(others)
        for name, gaps in self.missing.items():
            if not others or is_category(cells := design.column(name)):
                continue
            seen = np.flatnonzero(~gaps)
            seen = seen[sample_positions(len(seen), 5_000, design.response[seen])]
            with np.errstate(all="ignore"):
                sizes = np.nan_to_num(
                    np.abs(np.corrcoef(as_numbers(cells)[seen], candidates[:, seen])[0, 1:])
                )
            least = max(HELPER_CORRELATION, 4 / np.sqrt(len(seen)))  # beyond chance, too
            found += [others[at] for at in np.argsort(-sizes)[:MOST_HELPERS] if sizes[at] >= least]
        return list(dict.fromkeys(found))

    def _target(self, name: str, gaps: NDArray[np.bool_]) -> Target:
        own = self.places[name]
        products = np.array(list(dict.fromkeys(self._products(name))), dtype=np.intp).reshape(-1, 2).T
        partners = products[1, (products[0] == RESPONSE) & (products[1] != RESPONSE)][:MOST_PARTNERS]
        values = pd.factorize(self.design.column(name))[0][~gaps]
        within = (
            codes[self.order] for codes in self.groupings.values() if _is_constant(values, codes[~gaps])
        )
        return Target(
            slice(own.start, own.stop),
            gaps[self.order],
            products,
            partners,
            name in self.scales,
            next(within, None),
        )

    def _products(self, name: str) -> Iterator[tuple[int, int]]:
        """Where a column's slope depends on a partner, so does its relation to the response."""
        for term in self.design.layout.terms:
            places = [self.places[self._key(part)] for part in term.parts]
            for first, second in permutations(places, 2):
                if first == self.places[name] != second:
                    yield from (pair for at in second for pair in ((RESPONSE, at), (at, at)))
                elif self.places[name] not in (first, second) and first.start < second.start:
                    yield from product(first, second)
        yield RESPONSE, RESPONSE

    def _key(self, part: Part) -> str:
        return next((name for name in self._sources(part) if name in self.missing), part.factor.text)


def _dummies(codes: NDArray[np.generic]) -> Array:
    present = np.unique(codes)
    return (present[len(present) > 1 :, None] == codes).astype(float)


def _is_constant(values: Positions, groups: Positions) -> bool:
    """Within every group, and in groups large enough to show it."""
    return is_constant_within(groups, values) and len(groups) > 1.5 * len(np.unique(groups))
