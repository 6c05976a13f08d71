"""The remedy for collinearity that loses nothing: a covariate less the part that others predict."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from regress import wording
from regress.core.blocks import Array
from regress.core.sampling import sample_positions
from regress.design.factors import Factor
from regress.design.layout import TermColumns
from regress.design.syntax import Call, Chain, Node, Number
from regress.diagnosis.finding import Remedy
from regress.diagnosis.remedies.offers import offer, tried
from regress.inference.fit import Fit
from regress.inference.question import is_calendar

MOST_NETTED, MOST_PARTNERS = 4, 4  # more would make a formula that nobody can read
SHARE_LEFT = 0.2  # of a covariate's variation, at most, once its partners are taken out
WORTH_A_PARTNER = 0.8  # each must cut what is left to this share


def netted(fit: Fit, vague_terms: Callable[[Fit], list[TermColumns]]) -> tuple[Remedy, ...]:
    """Only if no term stays vague. Never for a focus, which would take over its partner's effect."""
    if fit.question.focus or not fit.design.formula.has_constant or not vague_terms(fit):
        return ()
    formula, slopes, nets = fit.design.formula, _slopes(fit), dict[Factor, Factor]()
    gained: dict[str, None] = {}
    while len(nets) < MOST_NETTED and len(slopes) > 1:
        # The covariates alone decide which one it is, so no p-value is flattered.
        partners = {
            factor: _partners(factor, slopes) for factor in reversed(slopes) if _stands_alone(fit, factor)
        }
        factor = min(partners, key=lambda one: (partners[one][1], one.text), default=None)
        if factor is None or partners[factor][1] > SHARE_LEFT:
            break
        nets[factor] = _less(factor, partners[factor][0])
        gained |= dict.fromkeys(one.label for one in partners[factor][0])
        del slopes[factor]
        kept = (term for term in formula.terms if term[0] not in nets)
        model = replace(formula, terms=(*kept, *((net,) for net in reversed(nets.values()))))
        remedy = _worded(fit, [one.label for one in nets], list(gained), model.text)
        if (after := tried(fit, remedy)) and not vague_terms(after):
            return (remedy,)
    return ()


def _slopes(fit: Fit) -> dict[Factor, Array]:
    """The values of each term that is one straight line, centred."""
    design, rows = fit.design, sample_positions(fit.design.n, 20_000)
    found = {}
    for term in design.layout.terms:
        index = term.parts[0].variable
        straight = len(term.parts) == 1 and not (
            term.term[0].function or design.layout.variables[index].levels
        )
        if straight and fit.parameters.kept[term.columns].all() and not is_calendar(term):
            found[term.term[0]] = design.values[index][rows] - design.values[index][rows].mean()
    return found


def _stands_alone(fit: Fit, factor: Factor) -> bool:
    """No other term reads its columns, as a power or a product would."""
    terms = fit.design.formula.terms
    return sum(any(set(one.columns) & set(factor.columns) for one in term) for term in terms) == 1


def _partners(factor: Factor, slopes: dict[Factor, Array]) -> tuple[dict[Factor, float], float]:
    """The few others that predict it best, with their coefficients, and the share that they leave."""
    others = [one for one in slopes if one != factor]
    left, columns = slopes[factor], np.array([slopes[one] for one in others])
    chosen: list[Factor] = []
    while len(chosen) < min(MOST_PARTNERS, len(others)):
        gains = (columns @ left) ** 2 / np.square(columns).sum(axis=1).clip(1e-300)
        gains[[others.index(one) for one in chosen]] = -1
        if chosen and left @ left - gains.max() > WORTH_A_PARTNER * (left @ left):
            break
        chosen.append(others[best := int(gains.argmax())])
        unit = columns[best] / np.linalg.norm(columns[best])
        left, columns = left - unit * (unit @ left), columns - np.outer(columns @ unit, unit)
    coefficients = np.linalg.lstsq(np.transpose([slopes[one] for one in chosen]), slopes[factor])[0]
    in_one_row = np.square(left).max() > 0.9 * (left @ left)  # on which its slope would then rest
    share = 1.0 if in_one_row else float(left @ left / (slopes[factor] @ slopes[factor]))
    return dict(zip(chosen, coefficients, strict=True)), share


def _less(factor: Factor, partners: dict[Factor, float]) -> Factor:
    def part(partner: Factor, coefficient: float) -> tuple[str, Node]:
        size, node = float(f"{abs(coefficient):.3g}"), partner.bare
        return "-" if coefficient > 0 else "+", node if size == 1 else Chain(Number(size), (("*", node),))

    return Factor(Call("I", (Chain(factor.bare, tuple(part(*each) for each in partners.items())),)))


def _worded(fit: Fit, netted: list[str], partners: list[str], formula: str) -> Remedy:
    names, others = wording.names(netted), wording.names([one for one in partners if one not in netted], 3)
    reason = (
        f"Changes no fitted value. For {others} it asks another question: the effect with {names} "
        f"moving along as usual, not held fixed. The data can tell that. The rest of {names} stays in the "
        "model, with its wide interval."
    )
    return offer(fit, "centring", f"Take {names} net of {others}", reason, formula=formula)
