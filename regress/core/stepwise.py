"""Greedy searches: forward selection, backward elimination, and single steps in either direction."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from regress.core.blocks import Array
from regress.core.candidates import Candidates, Model, beyond, leaders, span, submodels
from regress.core.factorization import triangular_inverse


def stepwise(candidates: Candidates, found: list[Model]) -> Iterator[float]:
    """Adds models of every size to `found`. Yields the share done."""
    order: list[int] = []
    for term in forward(candidates):
        order.append(term)
        found.append(tuple(order))
        yield 0.4 * len(order) / len(candidates)
    order = []
    for term in backward(candidates):
        order.insert(0, term)
        yield 0.4 + 0.4 * len(order) / len(candidates)
    found += [tuple(order[:size]) for size in range(1, len(order) + 1)]
    for criterion, start in enumerate(leaders(candidates, submodels(candidates, found))[1]):
        for model in improvements(candidates, found[start], criterion):
            found.append(model)
            yield 0.8 + 0.1 * criterion


def forward(candidates: Candidates) -> Iterator[int]:
    """The terms in order of entry: next comes the one that explains most for each of its coefficients."""
    left, edges = np.hstack([*candidates.columns, candidates.effects[:, None]]), _edges(candidates.widths)
    outside = np.ones(len(candidates), dtype=bool)
    for _ in range(len(candidates)):
        allowed = outside & ~candidates.requires[:, outside].any(axis=1)
        gain, rank = _explained(left[:, :-1], edges, left[:, -1], allowed, candidates.tolerance)
        term = int(np.argmax(np.where(allowed, gain / np.maximum(rank, 1), -1)))
        new = span(left[:, edges[term] : edges[term + 1]], candidates.tolerance)
        left -= new @ (new.T @ left)
        outside[term] = False
        yield term


def backward(candidates: Candidates) -> Iterator[int]:
    """The terms in order of removal: next goes the one that explains least for each of its coefficients."""
    own, edges = _own_directions(candidates, tuple(range(len(candidates))))
    inside = np.ones(len(candidates), dtype=bool)
    for _ in range(len(candidates)):
        allowed = inside & ~candidates.requires[inside].any(axis=0)
        loss, rank = _explained(own, edges, candidates.effects, allowed, 0)
        term = int(np.argmin(np.where(allowed, loss / np.maximum(rank, 1), np.inf)))
        gone = span(own[:, edges[term] : edges[term + 1]], 0)
        own -= gone @ (gone.T @ own)
        inside[term] = False
        yield term


def improvements(candidates: Candidates, model: Model, criterion: int) -> Iterator[Model]:
    """Adds or drops the term that lowers AIC (0) or BIC (1) most, until none does."""
    whole, edges = np.hstack(candidates.columns), _edges(candidates.widths)
    current = submodels(candidates, [model])
    while True:
        (model,), inside = current.models, np.zeros(len(candidates), dtype=bool)
        inside[list(model)] = True
        may_enter = ~inside & ~candidates.requires[:, ~inside].any(axis=1)
        may_leave = inside & ~candidates.requires[inside].any(axis=0) & (len(model) > 1)
        residual, left = beyond(current.directions, candidates.effects), beyond(current.directions, whole)
        gain, added = _explained(left, edges, residual, may_enter, candidates.tolerance)
        loss, dropped = _explained(*_own_directions(candidates, model), candidates.effects, may_leave, 0)
        scores = candidates.scores(current.rss - gain + loss, current.rank + added - dropped)[criterion]
        term = int(np.argmin(np.where(may_enter | may_leave, scores, np.inf)))
        if not (may_enter[term] or may_leave[term]):
            return
        step = tuple(other for other in model if other != term) if inside[term] else (*model, term)
        before, current = candidates.scores(current.rss, current.rank), submodels(candidates, [step])
        if not (candidates.scores(current.rss, current.rank) < before - 1e-9)[criterion, 0]:
            return
        yield step


def _own_directions(candidates: Candidates, model: Model) -> tuple[Array, NDArray[np.intp]]:
    """By term, what the model would lose without it: the basis that is dual to its columns.

    As in a fit, a column that is aliased with earlier ones is left out.
    """
    kept = [block[:, :0] for block in candidates.columns]
    basis = np.empty((candidates.widths.sum(), len(candidates.effects)))
    rank = 0
    for term in sorted(model):
        for column in candidates.columns[term].T:
            if (new := span(beyond(basis[:rank], column[:, None]), candidates.tolerance)).size:
                kept[term], basis[rank] = np.column_stack([kept[term], column]), new[:, 0]
                rank += 1
    inverse = triangular_inverse(np.triu(basis[:rank] @ np.hstack(kept)))
    return (inverse @ basis[:rank]).T, _edges(np.array([block.shape[1] for block in kept]))


def _explained(
    columns: Array, edges: NDArray[np.intp], response: Array, wanted: NDArray[np.bool_], tolerance: float
) -> tuple[Array, NDArray[np.intp]]:
    """For each wanted term alone: the sum of squares that its columns explain, and their rank."""
    explained, rank, widths = np.zeros(len(wanted)), np.zeros(len(wanted), dtype=np.intp), np.diff(edges)
    single = wanted & (widths == 1)
    places = edges[:-1][single]
    squares = np.einsum("ij,ij->j", columns, columns)[places]
    rank[single] = squares > tolerance**2
    explained[single] = (response @ columns)[places] ** 2 / np.where(rank[single], squares, np.inf)
    for term in np.flatnonzero(wanted & (widths > 1)):
        parts = response @ span(columns[:, edges[term] : edges[term + 1]], tolerance)
        explained[term], rank[term] = parts @ parts, len(parts)
    return explained, rank


def _edges(widths: NDArray[np.intp]) -> NDArray[np.intp]:
    return np.concatenate([[0], np.cumsum(widths)])
