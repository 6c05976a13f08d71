import numpy as np
import pandas as pd

import regress
from regress.diagnosis.dependencies import dependencies
from regress.diagnosis.lineup import lineup
from regress.figures import covariates, partial, structure
from regress.figures.dependencies import proportions_figure
from regress.figures.lineup import lineup_figure
from tests.export.samples import MARKUP, marked_up
from tests.support import example_frame, validated


def test_every_figure_is_valid_and_keeps_markup_as_text():
    _, fit = marked_up()
    figures = [
        *covariates.covariate_plots(fit, (MARKUP[1], "level")).values(),
        *structure.structure_plots(fit, "level", MARKUP[1]).values(),
        *(
            draw(fit, MARKUP[1])
            for draw in (partial.added_variable_plot, partial.component_plot, partial.dfbetas_plot)
        ),
        partial.component_plot(fit, "level"),
        partial.dffits_plot(fit),
        partial.covariance_ratio_plot(fit),
        proportions_figure(dependencies(fit)),
        lineup_figure(lineup(fit), 3),
    ]
    for figure in figures:
        assert "<img" not in str(validated(figure).to_dict())


def test_unused_columns_leave_out_the_models_own_and_the_rows_names():
    fit = regress.fit(example_frame("duncan"), "log(prestige) ~ sqrt(income)")
    assert covariates.used_covariates(fit) == ["sqrt(income)"]
    assert covariates.unused_columns(fit) == ["type", "education"]


def test_neighbours_follow_the_order_column_and_dates_label_the_axis():
    frame = example_frame("trees").assign(day=pd.date_range("2020-01-01", periods=31)[::-1])
    fit = regress.fit(frame, "volume ~ diameter", order="day")
    plots = structure.structure_plots(fit, None, "day")
    expected = np.dot(*(part / np.linalg.norm(part) for part in (fit.residuals[1:], fit.residuals[:-1])))
    np.testing.assert_allclose(plots["autocorrelation"].data[1]["y"][0], expected)
    assert validated(plots["order"]).layout.xaxis.ticktext[0] == "2020-01-01"


def test_the_plots_of_dependence_name_the_residuals_that_they_show():
    frame = example_frame("duncan")
    for options, title in (({"family": "poisson"}, "Quantile residual"), ({"method": "robust"}, "Residual")):
        plots = structure.structure_plots(regress.fit(frame, "prestige ~ income", **options), "type", None)
        assert {plots[name].layout["yaxis"]["title"]["text"] for name in ("groups", "order")} == {title}
