"""The one frozen description of a model: cache key, undo step, shared link and source of exported code."""

from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Literal, TypedDict, get_args

from regress.errors import RegressError
from regress.tables.editing.preparation import Preparation
from regress.wording import no_such

Scaling = Literal["none", "center", "zscore", "unit"]
ErrorType = Literal["classical", "HC0", "HC1", "HC2", "HC3", "HAC", "HAR", "likelihood"]
FamilyName = Literal["gaussian", "binomial", "poisson"]
Method = Literal["ls", "firth", "robust", "ridge"]
Intervals = Literal["normal", "empirical"]
WeightType = Literal["precision", "sampling", "frequency"]
Purpose = Literal["explain", "predict"]
Chooser = Literal["search", "remedy"]
PURPOSES: tuple[Purpose, ...] = get_args(Purpose)
CHOOSERS: tuple[Chooser, ...] = get_args(Chooser)
INTERVALS: tuple[Intervals, ...] = get_args(Intervals)
SCALINGS: tuple[Scaling, ...] = get_args(Scaling)
ERROR_TYPES: tuple[ErrorType, ...] = get_args(ErrorType)
WEIGHT_TYPES: tuple[WeightType, ...] = get_args(WeightType)
FAMILIES: tuple[FamilyName, ...] = get_args(FamilyName)
METHODS: tuple[Method, ...] = get_args(Method)


@dataclass(frozen=True)
class Spec:
    formula: str = ""  # empty until a model is chosen
    scaling: Scaling = "none"
    weights: str | None = None  # a column, or arithmetic on columns such as "1 / x^2"
    errors: ErrorType = "classical"
    cluster: str | tuple[str, str] | None = None  # "firm", the cells "block:plot", or two groupings
    order: str | None = None  # the column that puts the rows in time order
    lags: int | None = None  # of Newey–West errors; None follows the number of rows
    confidence: float = 0.95
    references: tuple[tuple[str, str], ...] = ()  # (column, reference level)
    excluded: tuple[int | str, ...] = ()  # labels of the frame's index
    label: str | None = None  # the column that names the rows
    preparation: Preparation = field(default_factory=Preparation)
    unit: str | None = None  # with `order`, the column that makes the table a panel
    weight_type: WeightType = "precision"
    family: FamilyName = "gaussian"
    method: Method = "ls"  # which under a family means maximum likelihood
    focus: str | None = None  # the column or term that the user asks about; ignored if not in the model
    purpose: Purpose = "explain"
    chosen_by: Chooser | None = None  # what let the data choose the model, which flatters its p-values
    chosen_from: str | None = None  # the formula with every candidate of that search
    prediction_intervals: Intervals = "normal"

    def __post_init__(self) -> None:
        if not isinstance(self.formula, str):
            raise RegressError("The formula must be text, such as `y ~ a + b`.")
        for kind, value, known in (
            ("scaling", self.scaling, SCALINGS),
            ("error type", self.errors, ERROR_TYPES),
            ("weight type", self.weight_type, WEIGHT_TYPES),
            ("family", self.family, FAMILIES),
            ("method", self.method, METHODS),
            ("kind of prediction interval", self.prediction_intervals, INTERVALS),
            ("purpose", self.purpose, PURPOSES),
            ("way to choose a model", self.chosen_by or "search", CHOOSERS),
        ):
            if not isinstance(value, str) or value not in known:
                raise RegressError(no_such(kind, str(value), known))

        if len(self.groupings) > 2 or not all(isinstance(name, str) for name in self.groupings):
            raise RegressError('Give `cluster` as the name of a column, or two, as in `("firm", "year")`.')
        for role in ("weights", "order", "unit", "label", "focus"):
            if not isinstance(getattr(self, role), str | None):
                raise RegressError(f"Give `{role}` as the name of a column.")
        if not isinstance(self.chosen_from, str | None):
            raise RegressError("Give `chosen_from` as the formula that was searched, such as `y ~ .`.")
        if self.focus is not None and self.purpose == "predict":
            raise RegressError("Ask about one thing: a `focus`, or predictions.")
        if not isinstance(self.confidence, Real) or not 0 < self.confidence < 1:
            raise RegressError("The confidence level must lie between 0 and 1, such as 0.95.")
        if self.lags is not None and (not isinstance(self.lags, Integral) or self.lags < 0):
            raise RegressError("The number of lags must be a whole number, and cannot be negative.")

    @property
    def groupings(self) -> tuple[str, ...]:
        """None, one or two ways to cluster."""
        if self.cluster is None:
            return ()
        return self.cluster if isinstance(self.cluster, tuple) else (self.cluster,)

    @property
    def has_sampling_weights(self) -> bool:
        return self.weights is not None and self.weight_type == "sampling"


class SpecChanges(TypedDict, total=False):
    """Keywords that change a Spec: `**changes: Unpack[SpecChanges]`."""

    formula: str
    scaling: Scaling
    weights: str | None
    errors: ErrorType
    cluster: str | tuple[str, str] | None
    order: str | None
    lags: int | None
    confidence: float
    references: tuple[tuple[str, str], ...]
    excluded: tuple[int | str, ...]
    label: str | None
    preparation: Preparation
    unit: str | None
    weight_type: WeightType
    family: FamilyName
    method: Method
    focus: str | None
    purpose: Purpose
    chosen_by: Chooser | None
    chosen_from: str | None
    prediction_intervals: Intervals
