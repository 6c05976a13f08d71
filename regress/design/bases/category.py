"""A category, as a dummy for each level: a column of text, or `factor(x)`."""

from collections.abc import Sequence

import numpy as np

from regress import wording
from regress.core.blocks import Array
from regress.design.bases.basis import Basis, Sample, Values
from regress.design.expression import Problem
from regress.design.factors import Factor
from regress.design.levels import Codes, level_label, recode
from regress.design.rows import Cells
from regress.design.spelling import Speller
from regress.design.syntax import Call, Name, Number, Text, children
from regress.errors import RegressError
from regress.wording import no_such, quoted

USAGE = '`factor()` takes the name of one column, as in `factor(x)` or `relevel(factor(x), ref="a")`.'


class Category(Basis):
    @classmethod
    def parse(cls, call: Call) -> Factor:
        reference = None
        match list(children(call)):
            case [Name() as name] if call.function == "factor":
                pass
            case [(Name() as name) | Call("factor", (Name() as name,), ()), level]:
                # R's `relevel(factor(x), ref="a")`, or patsy's `C(x, Treatment("a"))`
                is_patsy = isinstance(level, Call) and level.function == "Treatment"
                level = next(children(level), level) if is_patsy else level
                if isinstance(level, Text | Number) and is_patsy != (call.function == "relevel"):
                    reference = level_label(level.value)
                else:
                    raise RegressError(USAGE)
            case _:
                raise RegressError(USAGE)
        return Factor(name, "factor", reference=reference)

    @classmethod
    def read(cls, factor: Factor, cells: Cells) -> tuple[Codes, list[str]]:
        return cells.levels(factor.columns[0])

    @classmethod
    def learn(cls, factor: Factor, read: tuple[Codes, list[str]], sample: Sample) -> tuple[Basis, Values]:
        name, codes, labels = factor.columns[0], sample.used(read[0]), read[1]
        present = np.bincount(codes, minlength=len(labels)) > 0
        levels = tuple(label for label, has_rows in zip(labels, present, strict=True) if has_rows)
        wanted = sample.references.get(name, factor.reference)
        if wanted is not None and wanted not in labels:
            raise RegressError(no_such(f"level of {quoted(name)} called", wanted, labels))
        reference = levels.index(wanted) if wanted in levels else 0
        if len(levels) < len(labels):
            codes = (np.cumsum(present) - 1)[codes]
            gone = [label for label, has_rows in zip(labels, present, strict=True) if not has_rows]
            sample.notes.append(
                f"In {quoted(name)}, {wording.names(gone)} {'has' if len(gone) == 1 else 'have'} no complete "
                f"rows in use, and so no coefficient. The reference level is {quoted(levels[reference])}."
            )
        basis = cls(factor.expression, constant=len(levels) == 1, levels=levels, reference=reference)
        return basis, codes.astype(np.int16 if len(levels) < 2**15 else np.int32)

    def replay(self, cells: Cells) -> Values:
        codes, labels = cells.levels(self.label)
        known = recode(codes, labels, self.levels)
        if (unseen := (known < 0) & (codes >= 0)).any():
            which = wording.names(labels[code] for code in np.unique(codes[unseen]))
            cells.problems.append(Problem(f"The model has not seen {which} in {quoted(self.label)}", unseen))
        return known

    def pieces(self, factor: Factor) -> tuple[int, ...]:
        return tuple(range(len(self.levels)))

    def write(self, values: Values, pieces: Sequence[int], out: Array) -> None:
        np.equal(np.array(pieces, dtype=values.dtype)[:, None], values, out=out, casting="unsafe")

    def name(self, factor: Factor, piece: int) -> str:
        return f"{self.label}[{self.levels[piece]}]"

    def code(self, factor: Factor, piece: int, speller: Speller) -> str:
        return f"({speller.column(self.label)} == {speller.value(self.label, self.levels[piece])})"
