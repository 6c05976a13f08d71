"""`regress.robustness`, and the result that it returns."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from regress.design.spec import Spec
from regress.diagnosis.robustness.confounding import Confounding, confounding
from regress.diagnosis.robustness.effect import effect_named
from regress.diagnosis.robustness.study import Remark, Study, Variant
from regress.diagnosis.robustness.variants import KINDS
from regress.diagnosis.robustness.verdict import CAUTION, Row, verdict
from regress.errors import RegressError
from regress.inference.fit import Fit
from regress.wording import listed

COLUMNS = ["estimate", "conf_low", "conf_high", "p_value", "n"]
AS_FITTED = "As fitted"
CONVERTED = (
    "† The model has another scale or form, so this is its average effect over the rows, in the units of the "
    "fit."
)


class Robustness:
    """It starts with the fit's own estimate, and grows with each `step`."""

    def __init__(self, study: Study) -> None:
        if study.fit.estimates.exact:
            raise RegressError("The fit is exact, so no variant could change it.")
        self.study, self.effect, self.alpha = study, study.effect, 1 - study.fit.spec.confidence
        self.own = self.effect.of(study.fit)
        self.variants: list[Row] = []
        self._remarks: list[str] = []
        self._kinds, self._waiting = list(KINDS), list[tuple[str, Variant | Remark]]()
        self._seen = {_model(study.fit.spec)}

    @property
    def finished(self) -> bool:
        return not (self._kinds or self._waiting)

    @property
    def share(self) -> float:
        """Roughly how much of the work is done."""
        return 1 - (len(self._kinds) + bool(self._waiting)) / len(KINDS)

    def step(self) -> bool:
        """Fits one variant, or lists those of the next kind. True if there is more to do."""
        if self._waiting:
            self._take(*self._waiting[0])
            del self._waiting[0]
        elif self._kinds:
            heading, kind = self._kinds[0]
            self._waiting = [(heading, each) for each in kind(self.study)]
            del self._kinds[0]
        return not self.finished

    def _take(self, heading: str, each: Variant | Remark) -> None:
        if isinstance(each, Remark):
            self._remarks.append(each.sentence)
        elif each.spec is None or _model(each.spec) not in self._seen:
            try:
                found = each.measure()
                # Specs that differ only in what changes no number, such as a panel's order, are one variant.
                if not any(
                    np.allclose(found[:3], row.found[:3], rtol=1e-10, atol=0) for row in self.variants
                ):
                    self.variants.append(Row(heading, each.label, each.phrase, each.spec, found))
            except RegressError as error:
                self._remarks.append(f"No estimate {each.phrase}. {error}")
            if each.spec is not None:
                self._seen.add(_model(each.spec))

    @property
    def rows(self) -> list[Row]:
        return [Row("", AS_FITTED, "", None, self.own), *self.variants]

    @property
    def table(self) -> pd.DataFrame:
        """The fit itself, then a row for each variant."""
        rows = self.rows
        index = pd.Index([row.label.replace("`", "") for row in rows], name="variant")
        table = pd.DataFrame([row.found[: len(COLUMNS)] for row in rows], index, COLUMNS)
        return table.assign(kind=[row.kind for row in rows])

    @property
    def verdict(self) -> str:
        return verdict(self.own, self.variants, self.alpha)

    @property
    def notes(self) -> list[str]:
        """What could not be tried, and how to read the rest."""
        converted = [CONVERTED] * any(row.found.converted for row in self.variants)
        return [*converted, *self._remarks]

    @property
    def caution(self) -> str:
        """Agreement among models that share a fault is no comfort."""
        faults = [f"“{each.title}”" for each in self.study.findings if each.level == "matters"]
        if not faults:
            return CAUTION
        return f"{CAUTION} Most of them still have what matters in the fit: {listed(faults, 3)}."

    @cached_property
    def confounding(self) -> Confounding:
        """Raises RegressError for a fit other than least squares."""
        return confounding(self.study)

    @property
    def robustness_value(self) -> float:
        """The share of the residual variance of both focus and response that a confounder must explain."""
        try:
            return self.confounding.robustness_value
        except RegressError:
            return np.nan

    @property
    def on_confounding(self) -> list[str]:
        try:
            return self.confounding.sentences
        except RegressError as error:
            return [str(error)]

    def __repr__(self) -> str:
        table = self.table[COLUMNS].to_string(float_format="{:.4g}".format, index_names=False)
        return "\n".join(
            [f"{self.effect.label}: {self.verdict}", table, self.caution, *self.notes, *self.on_confounding]
        )


def _model(spec: Spec) -> Spec:
    return replace(spec, chosen_by=None)


def robustness(fit: Fit, focus: str | None = None) -> Robustness:
    """One effect under other reasonable analyses: `.table`, `.verdict`, `.robustness_value`.

    `focus` names a column, a term or a coefficient. The default is the fit's own, or its first covariate.
    """
    if not isinstance(fit, Fit) or not isinstance(focus, str | None):
        raise RegressError(
            'Give a fitted model and a covariate, as in `robustness(fit(frame, formula), "x")`.'
        )
    result = Robustness(Study(fit, effect_named(fit, focus)))
    while result.step():
        pass
    return result
