"""All six checks of a fit, most serious first."""

from typing import TYPE_CHECKING

from regress.diagnosis.finding import CHECKS, Finding

if TYPE_CHECKING:
    from regress.inference.fit import Fit


def diagnose(fit: "Fit", order: str | None = None) -> list[Finding]:
    """`order` names the column that puts the rows in time order; it defaults to the fit's own."""
    return [Finding(check, "unknown", "Not checked", "This check is not built yet.") for check in CHECKS]
