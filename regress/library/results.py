"""The library's results. They add methods that need the layers above inference, each loaded on first use."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from regress.inference import fit as fitting

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

    from regress.library.checking import Checked

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def returning(kind: type[Result], function: Callable[Arguments, object]) -> Callable[Arguments, Result]:
    """The same function, with its result as this subclass, which adds only methods."""

    @wraps(function)
    def wrapped(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        result = object.__new__(kind)
        vars(result).update(vars(function(*arguments, **options)))
        return result

    return wrapped


class Fit(fitting.Fit):
    def summary(self) -> "Text":
        """What `regress fit` prints."""
        from regress.cli.terminal import sections
        from regress.tables import Table

        return Text("\n\n".join(sections(Table(self.data), self, crosscheck=False)))

    def plot(self) -> "go.Figure":
        """The four diagnostic plots, in one figure."""
        from regress.figures.diagnostics import diagnostic_plots
        from regress.figures.grid import in_a_grid

        return in_a_grid(list(diagnostic_plots(self).values())).to_plotly()

    def check(self, frame: "pd.DataFrame") -> "Checked":
        """The model on new rows with known responses: `.bias`, `.rmse`, `.coverage`, `.findings`."""
        from regress.diagnosis.monitoring.result import check
        from regress.library.checking import Checked

        return returning(Checked, check)(self, frame)

    def save(self, path: str | Path) -> None:
        """As a project file, with every column of the data. `regress.load` and the dashboard open it."""
        from regress.library.projects import save

        save(self, Path(path))

    def _repr_html_(self) -> str:
        from regress.export.notebook import fit_html

        return fit_html(self)


class Text(str):
    """Shown as it is, without quotes and escapes."""

    def __repr__(self) -> str:
        return str(self)


fit = returning(Fit, fitting.fit)
