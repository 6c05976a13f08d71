"""The one frozen description of a model: cache key, undo step, shared link and source of exported code."""

from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Literal, TypedDict, get_args

from regress.errors import RegressError
from regress.tables.editing.preparation import Preparation
from regress.wording import no_such

Scaling = Literal["none", "center", "zscore", "unit"]
ErrorType = Literal["classical", "HC0", "HC1", "HC2", "HC3", "HAC", "likelihood"]
FamilyName = Literal["gaussian", "binomial", "poisson"]
Method = Literal["ls", "firth"]
SCALINGS: tuple[Scaling, ...] = get_args(Scaling)
ERROR_TYPES: tuple[ErrorType, ...] = get_args(ErrorType)
FAMILIES: tuple[FamilyName, ...] = get_args(FamilyName)
METHODS: tuple[Method, ...] = get_args(Method)


@dataclass(frozen=True)
class Spec:
    formula: str = ""  # empty until a model is chosen
    scaling: Scaling = "none"
    weights: str | None = None  # a column, or arithmetic on columns such as "1 / x^2"
    errors: ErrorType = "classical"
    cluster: str | None = None  # gives CR1 errors on G − 1 degrees of freedom
    order: str | None = None  # the column that puts the rows in time order
    lags: int | None = None  # of Newey–West errors; None follows the number of rows
    confidence: float = 0.95
    references: tuple[tuple[str, str], ...] = ()  # (column, reference level)
    excluded: tuple[int | str, ...] = ()  # labels of the frame's index
    label: str | None = None  # the column that names the rows
    preparation: Preparation = field(default_factory=Preparation)
    unit: str | None = None  # with `order`, the column that makes the table a panel
    family: FamilyName = "gaussian"
    method: Method = "ls"  # which under a family means maximum likelihood

    def __post_init__(self) -> None:
        if not isinstance(self.formula, str):
            raise RegressError("The formula must be text, such as `y ~ a + b`.")
        for kind, value, known in (
            ("scaling", self.scaling, SCALINGS),
            ("error type", self.errors, ERROR_TYPES),
            ("family", self.family, FAMILIES),
            ("method", self.method, METHODS),
        ):
            if not isinstance(value, str) or value not in known:
                raise RegressError(no_such(kind, str(value), known))
        for role in ("weights", "cluster", "order", "unit", "label"):
            if not isinstance(getattr(self, role), str | None):
                raise RegressError(f"Give `{role}` as the name of a column.")
        if not isinstance(self.confidence, Real) or not 0 < self.confidence < 1:
            raise RegressError("The confidence level must lie between 0 and 1, such as 0.95.")
        if self.lags is not None and (not isinstance(self.lags, Integral) or self.lags < 0):
            raise RegressError("The number of lags must be a whole number, and cannot be negative.")


class SpecChanges(TypedDict, total=False):
    """Keywords that change a Spec: `**changes: Unpack[SpecChanges]`."""

    formula: str
    scaling: Scaling
    weights: str | None
    errors: ErrorType
    cluster: str | None
    order: str | None
    lags: int | None
    confidence: float
    references: tuple[tuple[str, str], ...]
    excluded: tuple[int | str, ...]
    label: str | None
    preparation: Preparation
    unit: str | None
    family: FamilyName
    method: Method
