"""The result of `fit.check`, as a notebook shows it."""

from typing import TYPE_CHECKING

from regress.diagnosis.monitoring import result

if TYPE_CHECKING:
    import plotly.graph_objects as go


class Checked(result.Checked):
    def plot(self) -> "go.Figure":
        """Observed against predicted."""
        from regress.figures.monitoring import observed_plot

        return observed_plot(self).to_plotly()

    def _repr_html_(self) -> str:
        from regress.export.notebook import checked_html

        return checked_html(self)
