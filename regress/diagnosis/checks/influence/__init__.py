"""Influence: do a few rows decide the answer?"""

from regress.diagnosis import needs, policy
from regress.diagnosis.check import Case, Check, Evidence
from regress.diagnosis.checks import phrases
from regress.diagnosis.checks.influence.leverage import leverage_one, no_outliers, sole_support
from regress.diagnosis.checks.influence.outliers import outliers, wild_values
from regress.diagnosis.named_tests.residuals import outlier_test


def measure(case: Case) -> Evidence:
    if case.wild_values:
        return wild_values(case.fit, case.wild_values)
    if found := list(filter(None, [outliers(case), sole_support(case.subject), leverage_one(case.subject)])):
        gravest = min(found, key=lambda evidence: evidence.judge() != "matters")
        gravest.precedence = max(evidence.precedence for evidence in found)
        return gravest
    if case.causes.bulk.df < policy.INFLUENCE_DF:
        return phrases.too_few(case.causes.bulk.df, "a row")
    return no_outliers(case)


CHECK = Check(
    "influence",
    "Influence",
    (needs.residuals,),
    policy.ALPHA_OUTLIERS + policy.ALPHA_HIGH_LEVERAGE + policy.ALPHA_TIGHT_GROUP,
    measure,
    "leverage",
    "No change of model mends this without spoiling the predictions for their like. Check the rows, look "
    "for what they share, and gather more like them.",
    lambda fit, order: [outlier_test(fit)],
)
