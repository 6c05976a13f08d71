"""The textbook tests, as R's stats, lmtest and car compute them. A weighted fit is tested as √w·y on √w·X."""

from typing import TYPE_CHECKING

from regress.diagnosis.finding import Check, NamedTest
from regress.diagnosis.named_tests.auxiliary import breusch_godfrey, breusch_pagan, reset
from regress.diagnosis.named_tests.durbin_watson import durbin_watson
from regress.diagnosis.named_tests.residuals import jarque_bera, outlier_test, shapiro_wilk

if TYPE_CHECKING:
    from regress.inference.fit import Fit


def tests_of(check: Check, fit: "Fit", order: str | None = None) -> tuple[NamedTest, ...]:
    """Those that are defined for this fit."""
    found: list[NamedTest | None] = []
    match None if fit.solution.exact else check:
        case "linearity":
            found = [reset(fit)]
        case "variance":
            found = [breusch_pagan(fit)]
        case "normality":
            found = [shapiro_wilk(fit) or jarque_bera(fit)]
        case "influence":
            found = [outlier_test(fit)]
        case "independence" if order is not None:
            rows = fit.design.row_order(order)
            found = [durbin_watson(fit, rows), breusch_godfrey(fit, rows)]
    return tuple(test for test in found if test)
