"""A number, and its raw powers: `x`, `log(x)`, `poly(x, 3, raw=TRUE)`."""

from collections.abc import Sequence

import numpy as np

from regress.core.blocks import Array
from regress.design.bases.basis import Basis, Sample, Values
from regress.design.expression import label_of
from regress.design.factors import Factor
from regress.design.location import Location, locate
from regress.design.rounding import is_only_rounding
from regress.design.spelling import Speller
from regress.design.syntax import Call, Name


class Numeric(Basis):
    scalable = True

    @classmethod
    def learn(cls, factor: Factor, read: Array, sample: Sample) -> tuple[Basis, Values]:
        values = sample.used(read)
        location = locate(label_of(factor.expression), values)
        if len(factor.columns) > 1:
            inputs = {name: sample.cells.numbers(Name(name)) for name in factor.columns}
            if is_only_rounding(factor.expression, inputs, values, sample.positions):
                location = Location(float(values[0]), constant=True)
        if location.constant:  # its last bits may differ, and must not be fitted
            values = np.broadcast_to(location.centre, len(values))
        return cls(factor.expression, **vars(location)), values

    def write(self, values: Values, pieces: Sequence[int], out: Array) -> None:
        shifted = np.subtract(values, self.centre, out=out[0] if pieces[0] == 1 else None)
        for position, power in enumerate(pieces):
            if power > 1:
                lower = out[position - 1] if position else shifted ** (power - 1)
                np.multiply(lower, shifted, out=out[position])

    def name(self, factor: Factor, piece: int) -> str:
        if not factor.raw:
            return factor.label
        return self.label if piece == 1 else f"{self.label}^{piece}"

    def code(self, factor: Factor, piece: int, speller: Speller) -> str:
        if speller.centred:
            shift = f"{'-+'[self.centre < 0]} {speller.number(abs(self.centre))}"
            base = f"({speller.expression(self.expression)} {shift})"
        else:
            base = speller.scaled(speller.expression(factor.expression))
            base = base if speller.scaling or isinstance(factor.expression, Name | Call) else f"({base})"
            piece = piece if factor.raw else 1  # `I(x^2)` holds its own power
        return base if piece == 1 else f"{base}{speller.power}{piece}"

    def r_term(self, factor: Factor, inner: str, speller: Speller) -> str:
        scaled = speller.scaled(inner)
        return f"poly({scaled}, {factor.degree}, raw = TRUE)" if factor.raw else scaled
