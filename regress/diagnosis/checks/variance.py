"""Variance: does the spread change, and what does that do to standard errors and prediction intervals?"""

from functools import partial

import numpy as np
from scipy import special

from regress.core.blocks import Array, cross_products
from regress.diagnosis.checks import phrases
from regress.diagnosis.finding import Finding
from regress.diagnosis.remedies.errors import for_spread
from regress.diagnosis.remedies.offers import apart_from
from regress.diagnosis.search.causes import Causes
from regress.diagnosis.search.spread import WEIGHT, Mask, Spread
from regress.diagnosis.search.subject import Subject
from regress.wording import percent, quoted

FEWEST_DF = 15
FEWEST_COUNTED = 200
# The SD of the widest and the narrowest fifth of the rows, over the pooled SD.
TOO_WIDE = 1.25  # 95% intervals then cover 88%
TOO_NARROW = 0.55
BORNE_OUT = 0.6
WRONG_ERROR = 1.3  # a standard error's true size over the one shown, or the reverse


def variance(subject: Subject, causes: Causes) -> Finding:
    fit, bulk = subject.fit, causes.bulk
    if not causes.spreads:
        if bulk.exact:
            return phrases.no_residuals("variance", "scale")
        if bulk.df < FEWEST_DF:
            return phrases.too_few("variance", bulk.df, "the spread", "scale")
        weighted = "weighted " if fit.design.weights is not None else ""
        seen = f"The {weighted}residuals' spread changes with no covariate, nor with the fitted value."
        return phrases.nothing_seen("variance", seen, causes, "scale")

    residuals = bulk.standardized[bulk.judged]
    everyone = np.prod([spread.sd for spread in causes.spreads], axis=0)
    sd = everyone[bulk.judged]
    wide, narrow = _top_fifth(sd), _top_fifth(-sd)
    widest, narrowest = (float(np.sqrt(np.mean(residuals[rows] ** 2))) for rows in (wide, narrow))
    bound = special.stdtrit(bulk.df, (1 + fit.spec.confidence) / 2)
    covered = [phrases.share(_coverage(residuals[rows], bound)) for rows in (wide, narrow)]
    intervals = (
        f"{percent(fit.spec.confidence)} prediction intervals cover {covered[0]} of the rows with the widest "
        f"spread and {covered[1]} of those with the narrowest."
    )
    if fit.uncertainty.robust:
        matters = False
        consequence = f"The robust standard errors in use allow for this. But {intervals}"
    else:
        ratios = _error_ratios(subject, np.where(bulk.judged, bulk.standardized, 1))
        worst = phrases.most_changed(ratios)
        matters = widest >= TOO_WIDE or narrowest <= TOO_NARROW
        if not matters and not 1 / WRONG_ERROR < ratios[worst] < WRONG_ERROR:
            # A few far rows can sway HC2 by chance, so the fitted course of the spread must bear it out.
            expected = _error_ratios(subject, everyone / np.sqrt(np.mean(everyone**2)))[worst]
            matters = np.log(expected) / np.log(max(ratios[worst], 1e-6)) > BORNE_OUT
        name = phrases.coefficient(fit, phrases.slopes(fit)[worst])
        if abs(ratios[worst] - 1) >= 0.1:
            consequence = f"The standard error of {name} is {phrases.of_shown(ratios[worst])}. {intervals}"
        else:
            consequence = f"{intervals} The standard errors are right to within 10%."

    first = causes.spreads[0]
    driver, (verb, where) = first.driver, _course(first)
    ratio = phrases.times(widest / narrowest) if narrowest > 1e-6 else "many times"
    lead = "Apart from the curve, residuals" if causes.bends else "Residuals"
    seen = f"{lead} are {ratio} as large {where}."
    if (other := causes.spreads[-1].driver) is not driver:
        seen += f" Their size changes with {phrases.name(other)} too."
    return Finding(
        "variance",
        "matters" if matters else "minor",
        f"The spread {verb} {phrases.name(driver)}",
        seen,
        consequence,
        tuple(dict.fromkeys(one.driver.label for one in causes.spreads if one.driver.expression)),
        plot="covariate" if driver.expression and subject.fitted else "scale",
        find_remedies=partial(
            apart_from,
            causes.strays,
            for_spread,
            fit,
            driver.label if driver.expression else None,
            driver.label == WEIGHT,
        ),
    )


def _coverage(residuals: Array, bound: float) -> float:
    """Counted where the rows are enough, and otherwise read off a normal curve of their width."""
    if len(residuals) >= FEWEST_COUNTED:
        return float(np.mean(np.abs(residuals) < bound))
    return float(special.erf(bound / np.sqrt(2 * np.mean(residuals**2) + 1e-12)))


def _top_fifth(sd: Array) -> Mask:
    edge = np.quantile(sd[:: len(sd) // 20_000 | 1], 0.8)
    rows = sd >= edge
    return sd > edge if rows.mean() > 0.7 and sd.max() > edge else rows


def _error_ratios(subject: Subject, sizes: Array) -> Array:
    """The slopes' standard errors, were the errors of these relative sizes, over the classical ones."""
    trial = subject.trial
    meat = sum(cross_products(trial.basis[:, rows] * sizes[rows]) for rows in trial.runs())
    loadings = subject.fit.parameters.basis[phrases.slopes(subject.fit)]
    return np.sqrt(np.einsum("ij,ij->i", loadings @ meat, loadings).clip(0) / (loadings**2).sum(axis=1))


def _course(spread: Spread) -> tuple[str, str]:
    """A verb for the title, and the words that say where the spread is widest and narrowest."""
    driver, name = spread.driver, phrases.name(spread.driver)
    widest, narrowest = driver.values[spread.sd.argmax()], driver.values[spread.sd.argmin()]
    if driver.levels:
        a, b = quoted(driver.levels[widest]), quoted(driver.levels[narrowest])
        return (
            "differs with",
            f"in the widest levels of {name}, such as {a}, as in the narrowest, such as {b}",
        )
    low, middle, high = (
        spread.sd[np.abs(driver.values - value).argmin()]
        for value in driver.quantiles(np.array([0.05, 0.5, 0.95]))
    )
    if min(low, high) > 1.2 * middle:
        return "changes with", f"at the ends of {name} as in its middle"
    if middle > 1.2 * max(low, high):
        return "changes with", f"in the middle of {name} as at its ends"
    if high >= low:
        return "grows with", f"where {name} is high as where it is low"
    return "shrinks with", f"where {name} is low as where it is high"
