"""Public data whose diagnosis is in the textbooks."""

import numpy as np
import pandas as pd
import pytest

import regress
from tests.diagnosis.cases import by_check, remarks
from tests.support import r_answers

R = r_answers("classics")


def classic(name, formula, **options):
    frame = pd.DataFrame(R["data"][name])
    return regress.fit(frame.set_axis(frame.index + 1), formula, **options)


def test_the_four_days_of_the_stack_loss_are_named_as_doubtful():
    """Daniel and Wood's rows 1, 3, 4 and 21, of which only the last stands out alone."""
    finding = by_check(classic("stackloss", "stack.loss ~ ."))["influence"]
    assert (finding.level, sorted(finding.rows)) == ("clear", [1, 3, 4, 21])
    assert finding.consequence.endswith(f"to {R['stackloss_without']['Water.Temp']:.3f}.")
    assert finding.remedies[-1].spec.excluded == (1, 3, 4, 21)


@pytest.mark.parametrize("formula", ["pres ~ bp", "bp ~ pres"])
def test_forbes_curve_and_outlier_do_not_hide_each_other(formula):
    fit = classic("forbes", formula)
    assert remarks(fit) == [("linearity", "matters"), ("influence", "matters")]
    assert by_check(fit)["influence"].rows == (int(R["forbes_outlier"]),)


def test_forbes_own_log_comes_before_a_change_of_slope():
    assert regress.diagnose(classic("forbes", "pres ~ bp"))[0].remedies[0].spec.formula == "log(pres) ~ bp"


def test_insulation_changes_the_slope_of_whitesides_gas():
    finding = regress.diagnose(classic("whiteside", "Gas ~ Temp + Insul"))[0]
    assert (finding.level, finding.variables) == ("matters", ("Temp", "Insul"))
    assert finding.remedies[0].spec.formula == "Gas ~ Temp + Insul + Temp:Insul"


def test_correlated_errors_come_before_the_run_of_war_years():
    fit = classic("Hartnagel", "fconvict ~ tfr + partic + degrees + mconvict", order="year")
    first, second, *_ = regress.diagnose(fit)
    assert (first.check, first.level, second.check) == ("independence", "matters", "influence")
    assert set(fit.data.loc[list(second.rows), "year"]) <= set(range(1939, 1946))
    assert "neighbours along `year`" in second.seen


def test_a_balanced_design_has_no_far_rows_in_any_order():
    """The spread of the warp breaks grows with their mean, as that of counts does."""
    fit = classic("warpbreaks", "breaks ~ wool + tension")
    for rows in (np.arange(54), np.arange(54)[::-1]):
        assert remarks(regress.Fit(fit.data.iloc[rows], fit.spec)) == [("variance", "matters")]
