"""Another kind of model for the response."""

from dataclasses import replace

from regress.design.spec import FamilyName
from regress.design.syntax import Call, Chain, Name, Node, Number
from regress.diagnosis.finding import Remedy
from regress.diagnosis.remedies.form import rescalings, robust_errors, tamed
from regress.diagnosis.remedies.offers import fitting, harmless, improving, offer
from regress.diagnosis.search.response_kinds import Response
from regress.inference.fit import Fit
from regress.inference.predicting.averages import generalized
from regress.wording import quoted


def for_response(fit: Fit, found: Response) -> tuple[Remedy, ...]:
    formula = fit.design.formula
    column = formula.response if found.label == fit.design.response_label else Name(found.label)
    remedies = []
    if found.kind == "two values":
        is_top = Call("I", (Chain(column, (("==", Number(found.high)),)),))
        reason = "Fits the probability, which stays between 0 and 1, and gives odds ratios."
        response = column if (found.low, found.high) == (0, 1) else is_top
        remedies.append(_family(fit, "binomial", response, "Use logistic regression", reason))
    elif found.kind == "shares":
        share = column if found.whole == 1 else Call("I", (Chain(column, (("/", Number(100.0)),)),))
        reason = f"Fits the mean of {quoted(found.label)} on a curve that stays within its range."
        remedies.append(_family(fit, "binomial", share, "Use logistic regression for shares", reason))
    elif found.kind == "counts" or (found.kind == "floor" and found.low == 0):
        reason = (
            f"Fits the mean of {quoted(found.label)}, which is never negative, and gives each effect as a "
            "ratio. Zeros are welcome, and the errors allow any spread."
        )
        remedies.append(_family(fit, "poisson", column, "Use Poisson regression", reason))
    if found.kind == "two values" and not fit.uncertainty.robust:
        reason = "Keeps the straight line, whose slopes are average changes in the probability."
        remedies.append(robust_errors(fit, reason))
    if found.kind == "two values" or not remedies:
        return fitting(fit, remedies)
    return tamed(fit, remedies) or improving(fit, rescalings(fit))


def _family(fit: Fit, family: FamilyName, response: Node, title: str, reason: str) -> Remedy:
    model = replace(fit.design.formula, response=response)
    return _unsearched(fit, offer(fit, "response", title, reason, model=model, family=family, method="ls"))


def _unsearched(fit: Fit, remedy: Remedy) -> Remedy:
    """The kind of response decides this change, not any p-value, so it casts no doubt on them."""
    return replace(remedy, spec=replace(remedy.spec, chosen_by=fit.spec.chosen_by))


def firth(fit: Fit) -> tuple[Remedy, ...]:
    reason = (
        "A slight penalty keeps every estimate finite, and removes most of the bias that few events cause. "
        "It draws probabilities a little towards one half."
    )
    remedy = _unsearched(fit, offer(fit, "response", "Use Firth's fit", reason, method="firth"))
    # The penalty is as strong as half an event, which swamps small shares that count no trials.
    shares = generalized(fit).family.ceiling == 1 and not generalized(fit).binary
    return (harmless if shares else fitting)(fit, [remedy])


def any_at_all(fit: Fit) -> tuple[Remedy, ...]:
    """The first half of a hurdle model."""
    formula = fit.design.formula
    positive = Call("I", (Chain(formula.response, ((">", Number(0.0)),)),))
    reason = (
        f"Asks another question: who has any {quoted(fit.design.response_label)} at all. For how many, "
        "filter to the rows above zero and keep the present model."
    )
    model = replace(formula, response=positive, offsets=())
    title = "Model zero against more, by logistic regression"
    return fitting(fit, [offer(fit, "response", title, reason, model=model, family="binomial")])


def for_dispersion(fit: Fit) -> tuple[Remedy, ...]:
    if fit.uncertainty.robust:
        return ()
    return fitting(fit, [robust_errors(fit, "They hold whatever the variance is; the estimates stay.")])
