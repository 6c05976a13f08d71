"""A what-if fit of a model with absorbed effects.

Once rows are set aside or reweighted, the columns are no longer orthogonal to the effects. So they are swept
again under the new weights, after which the plain trial's arithmetic holds. Only their effects are kept, and
taken out wherever the columns are used, so all trials share one copy of the columns.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from regress.core.absorption import Absorption
from regress.core.blocks import Array, Positions
from regress.core.downdate import CANCELLED, Remainder
from regress.core.trial import Rows, Trial


@dataclass(frozen=True, eq=False, kw_only=True)
class AbsorbedTrial(Trial):
    unscaled: Absorption  # under the fit's own weights
    absorbed: Absorption  # with the scale too
    effects: Array | None = None  # still to be taken out of `basis` and `added`
    products: Array | None = None  # of the swept columns, where subtracting from I gave them
    _last: dict[bytes, Trial] = field(default_factory=dict, init=False)  # searches ask for it twice

    def scaled(self, factors: Array) -> Trial:
        return self._swept_again(self.times_scale(factors))

    def without(self, rows: Positions) -> Trial:
        if not len(rows):
            return self
        if (key := np.sort(rows).tobytes()) not in self._last:
            self._last.clear()
            factors = np.ones(len(self.response))
            factors[rows] = 0
            # Conjugate gradients need totals that cancel more exactly than the shortcut's do.
            shortcut = self.solved and self.unscaled.exact
            self._last[key] = self._swept_again(self.times_scale(factors), shortcut)
        return self._last[key]

    def on(self, rows: Rows) -> Trial:
        if isinstance(rows, slice):
            return self
        some = replace(
            self,
            basis=self.basis[:, rows],
            added=self.added[:, rows],
            response=self.response[rows],
            unscaled=self.unscaled.on(rows),
        )
        return some._swept_again(None if self.scale is None else self.scale[rows])

    def _swept_again(self, scale: Array | None, shortcut: bool = False) -> Trial:
        """`shortcut`: this trial is `solved`, and `scale` only sets rows aside."""
        unscaled, products = self.unscaled, None
        absorbed = unscaled if scale is None else unscaled.reweighted(scale * scale)

        def effects_of(columns: Array) -> Array:
            return absorbed.effects(columns if scale is None else columns * scale)

        if shortcut:  # each level's total is zero, so that of the rows kept is minus that of the others
            removed = super().columns(aside := np.flatnonzero(scale == 0))
            totals = -unscaled.totals(removed, aside)
            effects = absorbed.from_totals(totals.copy(), removed)
            products = np.eye(len(removed)) - removed @ removed.T - effects @ totals.T
        else:
            effects = effects_of(super().columns(slice(None)))
        response = self.response[None].copy()
        return replace(
            self,
            response=unscaled.subtract(effects_of(response), response)[0],
            scale=scale,
            whole_leverage=None,
            absorbed=absorbed,
            effects=effects,
            products=products,
        )

    def columns(self, rows: Rows) -> Array:
        if self.effects is None:
            return super().columns(rows)
        fitted = self.unscaled.fitted(self.effects, rows)
        return np.subtract(super().columns(rows), fitted, out=fitted)

    @cached_property
    def remainder(self) -> Remainder:
        quick = None if self.products is None else Remainder.of(self.products)
        return quick if quick and quick.shares[0] > CANCELLED else super().remainder

    def regress(self, scaled: Array) -> Array:
        return super().regress(scaled if self.effects is None else self.absorbed.sweep(scaled))

    def predict(self, coefficients: Array) -> Array:
        predicted = super().predict(coefficients)
        if self.effects is not None:
            self.unscaled.subtract(np.atleast_2d(coefficients @ self.effects), np.atleast_2d(predicted))
        return predicted

    def unexplained(self, columns: Array) -> Array:
        left = self.absorbed.sweep(self.times_scale(columns))
        left -= self.times_scale(self.predict(super().regress(left)))
        return left

    @property
    def rank(self) -> int:
        return super().rank + self.absorbed.rank

    @cached_property
    def prediction_variance(self) -> Array:
        if self.whole_leverage is not None:
            return self.whole_leverage
        own = self.absorbed.leverage.copy()
        if self.scale is not None:
            own /= np.where(self.scale > 0, self.scale, 1) ** 2
            own[self.aside] = self._level_variances(self.aside)
        return own + super().prediction_variance

    def prediction_variance_of(self, rows: Positions) -> Array:
        return super().prediction_variance_of(rows) + self._level_variances(rows)

    def _level_variances(self, rows: Positions) -> Array:
        weights = 1.0 if self.unscaled.weights is None else self.unscaled.weights[rows]
        return weights * self.absorbed.variances([codes[rows] for codes in self.absorbed.codes])

    def estimable(self, rows: Positions) -> NDArray[np.bool_]:
        return super().estimable(rows) & (self._unsettled(rows) == 0)

    def _unsettled(self, rows: Positions) -> Array:
        return self.absorbed.unsettled([codes[rows] for codes in self.absorbed.codes])

    def needed(self, rows: Positions) -> Positions:
        if not (unsettled := self._unsettled(rows)).any():
            return super().needed(rows)
        # Rows that lack the same effect have the same value.
        values, from_last = np.unique(unsettled[::-1].round(5), return_index=True)
        return len(rows) - 1 - from_last[values != 0]

    def explained(self, columns: Array, rows: Positions) -> Array:
        placing = sparse.csr_array(
            (np.ones(len(rows)), (np.arange(len(rows)), rows)), (len(rows), self.absorbed.n)
        )
        return super().explained(columns, rows) + self.absorbed.explained(sparse.csr_array(columns) @ placing)
