"""A what-if fit of a model with absorbed effects.

Once rows are set aside or reweighted, the columns are no longer orthogonal to the effects. So they are swept
again under the new weights, after which the plain trial's arithmetic holds.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from regress.core.absorption import Absorption
from regress.core.blocks import Array, Positions
from regress.core.trial import Rows, Trial


@dataclass(frozen=True, eq=False, kw_only=True)
class AbsorbedTrial(Trial):
    unscaled: Absorption  # under the fit's own weights
    absorbed: Absorption  # with the scale too
    _last: dict[bytes, Trial] = field(default_factory=dict, init=False)  # searches ask for it twice

    def scaled(self, factors: Array) -> Trial:
        return self._swept_again(self.unscaled, slice(None), self.times_scale(factors))

    def without(self, rows: Positions) -> Trial:
        if not len(rows):
            return self
        if (key := np.sort(rows).tobytes()) not in self._last:
            self._last.clear()
            factors = np.ones(len(self.response))
            factors[rows] = 0
            self._last[key] = self.scaled(factors)
        return self._last[key]

    def on(self, rows: Rows) -> Trial:
        if isinstance(rows, slice):
            return self
        return self._swept_again(
            self.unscaled.on(rows), rows, None if self.scale is None else self.scale[rows]
        )

    def _swept_again(self, unscaled: Absorption, rows: Rows, scale: Array | None) -> Trial:
        absorbed = unscaled if scale is None else unscaled.reweighted(scale * scale)
        columns = np.vstack([self.basis[:, rows], self.added[:, rows], self.response[rows]])
        unscaled.subtract(absorbed.effects(columns if scale is None else columns * scale), columns)
        rank = len(self.basis)
        return replace(
            self,
            basis=columns[:rank],
            added=columns[rank:-1],
            response=columns[-1],
            scale=scale,
            whole_leverage=None,
            unscaled=unscaled,
            absorbed=absorbed,
        )

    def unexplained(self, columns: Array) -> Array:
        left = self.absorbed.sweep(self.times_scale(columns))
        left -= self.times_scale(self.predict(self.regress(left)))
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
