"""A design's working columns as sparse rows, where categories with many levels make nearly all of them."""

import itertools
import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array
from regress.design.design import Design
from regress.design.layout import Part, TermColumns

if TYPE_CHECKING:
    from regress.core.sparse_rows import SparseRows

FEWEST_COLUMNS_A_CELL = 20  # of a term, for each of its cells that holds a value in a row
LEAST_WORK = 2e9  # multiplications that a dense fit takes

Cell = tuple[NDArray[np.int32] | int, Array]  # by row: which column of a term, and its value


def sparse_terms(design: Design) -> list[TermColumns]:
    """The terms worth holding as sparse; none unless they are most of a large model."""
    layout = design.layout
    if design.n * layout.width**2 < LEAST_WORK:
        return []

    def cells(term: TermColumns) -> int:
        return math.prod(len(p.pieces) for p in term.parts if not layout.variables[p.variable].levels)

    terms = [term for term in layout.terms if len(term.columns) >= FEWEST_COLUMNS_A_CELL * cells(term)]
    return terms if 2 * sum(len(term.columns) for term in terms) > layout.width else []


def sparse_rows(design: Design) -> "SparseRows | None":
    """The same as `design.source`, or None where that is as quick."""
    if not (thin := sparse_terms(design)):
        return None
    from regress.core.sparse_rows import SparseRows  # SciPy's sparse matrices are slow to load

    layout, roots = design.layout, 1.0 if design.root_weights is None else design.root_weights
    plain = [term for term in layout.terms if term not in thin]
    full = [*[0] * layout.formula.intercept, *(j for term in plain for j in term.columns), layout.width]
    full_values = np.empty((len(full), design.n))
    full_values[0], full_values[-1] = 1, design.response_less_offset - design.response_location.centre
    for place, values in (cell for term in plain for cell in _cells(design, term, thin=False)):
        full_values[full.index(int(place))] = values
    full_values *= roots
    others = [cell for term in thin for cell in _cells(design, term, thin=True)]
    places, values = (np.array(each) for each in zip(*others, strict=True))
    return SparseRows(design.source, np.array(full), full_values, places, values * roots)


def _cells(design: Design, term: TermColumns, thin: bool) -> list[Cell]:
    """As in `Layout.fill`, the first part varies fastest."""
    cells: list[Cell] = [(term.columns.start, np.ones(design.n))]
    stride = 1
    for part in term.parts:
        pairs = itertools.product(_part_cells(design, part, thin), cells)
        cells = [(before + stride * place, product * values) for (place, values), (before, product) in pairs]
        stride *= len(part.pieces)
    return cells


def _part_cells(design: Design, part: Part, thin: bool) -> list[Cell]:
    variable, values = design.layout.variables[part.variable], design.values[part.variable]
    if variable.levels and thin:
        places = np.full(len(variable.levels), -1, dtype=np.int32)  # the reference level has no column
        places[list(part.pieces)] = np.arange(len(part.pieces))
        return [(places[values].clip(0), (places[values] >= 0).astype(float))]
    columns = np.empty((len(part.pieces), design.n))
    design.layout.write_working(part, values, columns)
    return list(enumerate(columns))
