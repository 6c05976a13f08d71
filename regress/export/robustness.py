"""The report's section on robustness."""

from typing import Any

from regress.diagnosis.fragility import GOALS, fragility
from regress.diagnosis.robustness.confounding import LIMITS
from regress.diagnosis.robustness.result import robustness
from regress.errors import RegressError
from regress.export.forest import forest
from regress.figures.confounding import READING, contour_plot
from regress.figures.sending import for_template
from regress.inference.fit import Fit

MOST_CELLS_UNASKED = 1_000_000  # the variants take some twenty refits


def section(fit: Fit) -> dict[str, Any]:
    """What the template shows. Where there is none to show, only a `refusal`."""
    if fit.question.focus is None and fit.design.n * fit.estimates.rank > MOST_CELLS_UNASKED:
        return {"refusal": "On a table this large, it is tested only for a focus. Name one to have it here."}
    try:
        result = robustness(fit)
    except RegressError as error:
        return {"refusal": str(error)}
    effect, plot = result.effect, None
    if result.robustness_value >= 0:
        plot = for_template(contour_plot(result.confounding))
    searchable = effect.position is not None and "fragility" not in fit.estimates.unsupported
    return {
        "refusal": None,
        "result": result,
        "forest": forest(result),
        "notes": [result.caution, *result.notes],
        "contours": plot and (plot, f"{READING} {LIMITS}"),
        "fragility": [fragility(fit, effect.name, goal).sentence for goal in GOALS if searchable],
    }
