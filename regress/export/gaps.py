"""The report's section on missing values."""

from collections.abc import Sequence
from typing import Any

from regress.design.gaps import gaps_in
from regress.diagnosis.finding import Finding
from regress.errors import RegressError
from regress.export.robustness import MOST_CELLS_UNASKED
from regress.export.tables import readable
from regress.figures.gaps import READING, pattern_plot
from regress.figures.sending import for_template
from regress.inference.fit import Fit
from regress.wording import signed


def section(fit: Fit, findings: Sequence[Finding]) -> dict[str, Any] | None:
    """None unless the loss is remarked on. Imputation is shown where it suits, and is quick."""
    gaps = gaps_in(fit.design)
    if gaps is None or not any(finding.check == "missing" and finding.is_remark for finding in findings):
        return None
    shown: dict[str, Any] = {
        "pattern": (for_template(pattern_plot(gaps)), READING),
        "costs": gaps.costs.set_axis(["Rows with a gap", "With no other gap"], axis=1).map("{:,}".format),
        "imputed": None,
        "notes": [],
    }
    is_quick = len(gaps.used) * fit.estimates.rank <= MOST_CELLS_UNASKED
    if is_quick and gaps.answered.any() and not (gaps.witnesses or fit.question.predicts):
        try:
            found = fit.imputed()
        except RegressError as error:
            return shown | {"notes": [str(error)]}
        table = readable(found.table.drop(columns="std_estimate"), fit).map(signed)
        shown |= {"imputed": table, "notes": found.notes}
    return shown
