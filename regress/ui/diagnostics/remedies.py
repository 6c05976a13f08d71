"""A finding's remedies: each previewed before and after, and applied in one click."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from regress.analysis import Analysis
from regress.core.blocks import Array
from regress.diagnosis.boxcox import box_cox
from regress.diagnosis.finding import Finding, Remedy
from regress.diagnosis.findings import CHECKS, checks_for, diagnose
from regress.errors import RegressError
from regress.figures import diagnostics, structure
from regress.figures.boxcox import box_cox_plot
from regress.figures.calibration import calibration_plots
from regress.figures.theme import Plot, plain
from regress.inference.fit import Fit
from regress.server.jobs import queued
from regress.tables.columns import as_numbers
from regress.ui import session
from regress.ui.cache import derived, fit_of
from regress.ui.diagnostics import gaps
from regress.ui.diagnostics.levels import BADGES
from regress.ui.text import message
from regress.ui.widgets import chart, number_table, refusals_shown, working
from regress.wording import number, quoted

OPEN = "previewing"  # the Spec and the check whose remedies are on show
PLOT_HEIGHT = 270
LONGEST_FORMULA = 42  # that fits on a line


def open_for(fit: Fit, check: str) -> None:
    st.session_state[OPEN] = fit.spec, check


def show_preview(analysis: Analysis, fit: Fit, findings: Sequence[Finding]) -> None:
    spec, check = st.session_state.get(OPEN, (None, None))
    finding = next((finding for finding in findings if finding.check == check), None)
    if spec != fit.spec or finding is None:
        return _close()
    st.dialog(message(finding.title), width="large", on_dismiss=_close)(_dialog)(analysis, fit, finding)


def _close() -> None:
    st.session_state.pop(OPEN, None)


def _dialog(analysis: Analysis, fit: Fit, finding: Finding) -> None:
    with working("Trying remedies"), queued():
        remedies = finding.remedies
    if not (offers := gaps.with_imputing(fit, finding, remedies)):
        st.info(checks_for(fit)[finding.check].no_remedy)
        return
    choices, action = st.columns([5, 1], vertical_alignment="top")
    chosen = choices.radio(
        "Remedy",
        range(len(offers)),
        format_func=lambda position: message(getattr(offers[position], "label", gaps.IMPUTING)),
        key=f"remedy-{finding.check}",
        horizontal=True,
        label_visibility="collapsed",
    )
    if (remedy := offers[chosen]) is None:
        return gaps.imputation(fit)
    choices.caption(message(remedy.reason))
    if action.button(
        "Apply", key="apply-remedy", type="primary", width="stretch", help="Undo brings it back."
    ):
        _close()
        session.attempt(replace(analysis, spec=remedy.spec))
        st.rerun()
    with refusals_shown():
        with working("Fitting the remedy"):
            after = fit_of(analysis.table, remedy.spec)
            findings = derived(diagnose, fit), derived(diagnose, after)
        _preview(fit, after, finding, remedy, findings)


def _preview(
    before: Fit, after: Fit, finding: Finding, remedy: Remedy, findings: Sequence[list[Finding]]
) -> None:
    profile = (
        _profile_plot(after) if after.design.formula.response != before.design.formula.response else None
    )
    *sides, verdicts = st.columns([1, 1, 0.95])
    variable = next(iter(finding.variables), None)
    for side, title, fit in zip(sides, ("Before", "After"), (before, after), strict=True):
        with side, st.container(gap="xsmall"):
            st.markdown(f"**{title}** {message(_described(fit))}")
            chart(
                derived(_plot, fit, finding.plot, variable, finding.grouping, finding.order),
                f"plot-{title.lower()}",
            )
            _coefficients(fit, f"preview-{title.lower()}")
            if finding.plot == "collinearity" and len(fit.vif):
                st.caption(f"Largest VIF: {number((fit.vif['se_inflation'] ** 2).max(), 3)}")
    with verdicts:
        levels = [{one.check: BADGES[one.level] for one in found} for found in findings]
        lines = [
            f"| {CHECKS[check].heading} | {' | '.join(each.get(check, _absent(check)) for each in levels)} |"
            for check in levels[0] | levels[1]
        ]
        with st.container(key="preview-findings"):
            st.markdown("\n".join(["| Finding | Before | After |", "|---|---|---|", *lines]))
        if left := [one.title for one in findings[1] if one.level == "matters"]:
            st.caption(message("What still matters: " + ". ".join(left) + "."))
        if remedy.kind == "errors":
            st.caption("The residuals stay as they are. Only standard errors, p-values and intervals change.")
        if profile is not None:
            chart(profile, "box-cox")


def _absent(check: str) -> str:
    return BADGES["clear"] if check in ("data", "missing", "overfit") else "Not assumed"


def _described(fit: Fit) -> str:
    formula = fit.design.formula.text
    return quoted(formula) if len(formula) <= LONGEST_FORMULA else ""


def _plot(fit: Fit, plot: str, variable: str | None, grouping: str | None, order: str | None) -> Plot:
    """The plot that shows the finding."""
    design = fit.design
    if plot == "covariate" and variable is not None:
        for one, values in design.covariates:
            if variable == one.label:
                return _against(fit, values, one.label, one.levels or None)
        if variable in design.frame.columns:  # the remedy has put it on another scale
            return _against(fit, as_numbers(design.column(variable)), variable)
    if plot == "groups" and grouping:
        return structure.group_plot(fit, grouping, PLOT_HEIGHT)
    if plot == "order":
        return structure.order_plot(fit, grouping, order, PLOT_HEIGHT)
    if plot == "calibration" and (figures := calibration_plots(fit, PLOT_HEIGHT)):
        return list(figures.values())[-1]
    if plot == "leverage":
        return diagnostics.leverage_plot(fit, PLOT_HEIGHT)
    draw = {"scale": diagnostics.scale_plot, "qq": diagnostics.qq_plot}.get(plot, diagnostics.fitted_plot)
    return draw(fit, True, PLOT_HEIGHT)


def _against(fit: Fit, x: Array, title: str, levels: Sequence[str] | None = None) -> Plot:
    name = plain(title, 30)
    return diagnostics.residual_plot(
        fit, x, name, title=f"Residuals against {name}", levels=levels, height=PLOT_HEIGHT
    )


def _profile_plot(fit: Fit) -> Plot | None:
    try:
        return box_cox_plot(derived(box_cox, fit), PLOT_HEIGHT)
    except RegressError:
        return None


def _coefficients(fit: Fit, key: str) -> None:
    table = fit.coefficients[["estimate", "std_error", "p_value"]]
    number_table(
        table.set_axis(["Estimate", "Std. error", "p"], axis=1),
        key=key,
        p_values=["p"],
        digits=3,
        height="content" if len(table) <= 7 else 280,
    )
