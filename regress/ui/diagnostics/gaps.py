"""What the `missing` finding opens: the pattern of the gaps, and multiple imputation."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from regress.design.gaps import gaps_in
from regress.diagnosis.finding import Finding, Remedy
from regress.diagnosis.gaps.loss import kept_and_lost
from regress.figures.gaps import READING, pattern_plot
from regress.figures.theme import Plot
from regress.inference.fit import Fit
from regress.inference.imputing.imputation import IMPUTATIONS
from regress.ui.cache import derived
from regress.ui.text import bullets
from regress.ui.widgets import chart, number_table, pick, refusals_shown, working
from regress.wording import percent

IMPUTING = "Multiple imputation"


def pattern(fit: Fit) -> None:
    if (found := derived(_summary, fit)) is None:
        return
    plot, costs, compared = found
    left, right = st.columns([1.2, 1])
    with left:
        chart(plot, "gap-patterns")
        st.caption(READING)
    with right:
        number_table(
            costs.set_axis(["Rows with a gap", "With no other gap"], axis=1).rename_axis("Column"),
            key="gap-costs",
            explanations={"With no other gap": "These rows come back if the column is filled or left out."},
            height=_height(costs),
        )
        if len(compared):
            number_table(
                compared.iloc[:, :3]
                .set_axis(["Rows in use", "Left out", "Difference, in SDs"], axis=1)
                .rename_axis("Mean of"),
                key="gap-means",
                digits=3,
                height=_height(compared),
            )


def _summary(fit: Fit) -> tuple[Plot, pd.DataFrame, pd.DataFrame] | None:
    gaps = gaps_in(fit.design)
    return (pattern_plot(gaps), gaps.costs, kept_and_lost(gaps)) if gaps else None


def _height(table: pd.DataFrame) -> int | str:
    return "content" if len(table) <= 6 else 245


def with_imputing(fit: Fit, finding: Finding, remedies: Sequence[Remedy]) -> list[Remedy | None]:
    """None stands for imputation, which changes no Spec. It comes first where it suits."""
    gaps = gaps_in(fit.design) if finding.check == "missing" else None
    if gaps is None or not gaps.answered.any():
        return [*remedies]
    return [*remedies, None] if fit.question.predicts or gaps.witnesses else [None, *remedies]


def imputation(fit: Fit) -> None:
    st.caption(
        "For estimates and intervals. Each gap is filled many times with likely values, and the fits are "
        "pooled. The model on the other pages stays as it is."
    )
    m = pick(st.segmented_control, "Imputations", [IMPUTATIONS, 100], key="imputations", required=True)
    with refusals_shown():
        with working("Imputing"):
            found = derived(Fit.imputed, fit, m)
        st.markdown(bullets(found.notes))
        level, own = percent(fit.spec.confidence), fit.coefficients.reindex(found.table.index)
        columns = {
            "Complete rows": own["estimate"],
            "Its std. error": own["std_error"],
            "Imputed": found.table["estimate"],
            "Std. error": found.table["std_error"],
            "p": found.table["p_value"],
            f"Lower {level}": found.table["conf_low"],
            f"Upper {level}": found.table["conf_high"],
            "Owed to gaps": found.missing_information,
        }
        owed = (
            "The share of the estimate's variance that comes from the gaps. Above 0.5, take 100 imputations."
        )
        number_table(
            pd.DataFrame(columns),
            key="imputed",
            p_values=["p"],
            digits=3,
            explanations={"Owed to gaps": owed},
        )
