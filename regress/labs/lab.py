"""What a lab is made of: scenes, each a function from its settings to a lesson."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

import numpy as np
import pandas as pd

from regress.core.blocks import Array
from regress.design.spec import Spec
from regress.labs.controls import SEED, Control, Dragged, Places
from regress.labs.own import Need, OwnModel

T = TypeVar("T")


@dataclass(frozen=True)
class Dataset:
    frame: pd.DataFrame
    formula: str
    weights: str | None = None

    @property
    def spec(self) -> Spec:
        return Spec(self.formula, weights=self.weights)

    @classmethod
    def of(cls, covariates: Array, response: Array, intercept: bool = True) -> "Dataset":
        """Named y and x, or x1, x2 and so on, with rows numbered from 1."""
        columns = covariates.reshape(len(response), -1)
        names = ["x"] if columns.shape[1] == 1 else [f"x{j + 1}" for j in range(columns.shape[1])]
        frame = pd.DataFrame(
            np.column_stack([response, columns]), pd.RangeIndex(1, len(response) + 1), ["y", *names]
        )
        return cls(frame, f"y ~ {'' if intercept else '0 + '}{' + '.join(names)}")


@dataclass(frozen=True)
class Window:
    """The fixed ranges of a plot that is dragged on."""

    x: tuple[float, float]
    y: tuple[float, float]

    @classmethod
    def around(cls, x: Array, y: Array, margin: float) -> "Window":
        def widened(values: Array) -> tuple[float, float]:
            extra = margin * (np.ptp(values) or 1)
            return float(values.min() - extra), float(values.max() + extra)

        return cls(widened(x), widened(y))

    def values(self, places: Places) -> tuple[Array, Array]:
        across, up = np.array(places).T
        return self.x[0] + across * np.ptp(self.x), self.y[0] + up * np.ptp(self.y)

    def places(self, x: Array, y: Array) -> Places:
        across, up = (x - self.x[0]) / np.ptp(self.x), (y - self.y[0]) / np.ptp(self.y)
        return tuple(zip(across.tolist(), up.tolist(), strict=True))


@dataclass(frozen=True)
class Handles:
    """What can be dragged on a scene's first figure."""

    kind: Literal["line", "bars", "points"]  # only points move sideways, and can be added and deleted
    places: Places
    squared: Places = ()  # the points whose residuals from a line are drawn as squares
    focus: int | None = None
    origins: tuple[int, ...] = ()  # as in `controls.ORIGINS`


@dataclass(frozen=True)
class Lesson(Generic[T]):
    result: T  # what the scene's figures draw
    formulas: Sequence[str]  # LaTeX, and never the user's text
    notice: str
    data: Dataset
    handles: Handles | None = None
    actions: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by button, what it sets
    table: pd.DataFrame | None = None
    finding: str = ""  # what the Diagnostics page says of the data


@dataclass(frozen=True)
class Scene:
    """`run` takes each control by its key, `seed` if it is random, and `own` if it has `own_rows`."""

    run: Callable[..., Lesson[Any]]
    title: str
    theory: tuple[int, ...]  # the statements that it shows, numbered as in `theory.STATEMENTS`
    controls: tuple[Control, ...]
    tries: tuple[str, ...]
    own_rows: int = 0  # how many rows of the user's own model it can take
    one_covariate: bool = False  # of those of the user's own model
    random: bool = True
    own_as_is: bool = False  # on the user's own model it draws nothing at random
    as_fitted: bool = False  # it takes the user's own model with its weights, and adds no intercept
    needs: Need | None = None  # of the user's own model

    @property
    def name(self) -> str:
        return self.run.__name__.replace("_", "-")

    @property
    def inputs(self) -> tuple[Control, ...]:
        return (*self.controls, SEED) if self.random else self.controls

    @property
    def dragged(self) -> Dragged | None:
        return next((control for control in self.controls if isinstance(control, Dragged)), None)

    def settings(self, address: Mapping[str, str]) -> dict[str, Any]:
        return {control.key: control.read(address.get(control.key)) for control in self.inputs}

    def lesson(self, address: Mapping[str, str], own: OwnModel | None = None) -> Lesson[Any]:
        return self.run(**self.settings(address), **({"own": own} if self.own_rows else {}))


@dataclass(frozen=True)
class Lab:
    name: str
    question: str
    summary: str
    scenes: tuple[Scene, ...]

    @property
    def theory(self) -> list[int]:
        return sorted({statement for scene in self.scenes for statement in scene.theory})

    def scene(self, name: str | None) -> Scene:
        return next((scene for scene in self.scenes if scene.name == name), self.scenes[0])
