"""How often the findings are right on simulated data, beside the usual battery of tests."""

from dataclasses import dataclass

import numpy as np

import regress
from regress.diagnosis.findings import CHECKS
from tooling import simulated

FAULT_ROWS = 150


@dataclass(frozen=True)
class Fault:
    check: str
    plant: object
    found_at: tuple[str, ...] = ("matters",)
    fewest_covariates: int = 1


FAULTS = {
    "a curve": Fault("linearity", simulated.curve),
    "changing spread": Fault("variance", simulated.spread),
    "skewed errors": Fault("normality", simulated.skew, ("matters", "minor")),
    "an influential row": Fault("influence", simulated.influential_row),
    "a masked cluster": Fault("influence", simulated.masked_cluster),
    "a near dependency": Fault("collinearity", simulated.near_dependency, fewest_covariates=2),
    "autocorrelation": Fault("independence", simulated.autocorrelation, ("matters", "minor")),
}


def fits(seed, n, sets, plant=None, fewest_covariates=1):
    """Each set has a design of its own."""
    for number in range(sets):
        rng = np.random.default_rng([seed, n, number, *(plant.__name__.encode() if plant else [])])
        sample = simulated.sound(rng, n, fewest_covariates)
        if plant:
            plant(sample)
        frame, formula, order = sample.finish()
        yield regress.fit(frame, formula, order=order)


def battery(fit):
    """The checks on which the usual tests at 5%, Cook's distance above 1 or a VIF above 10 raise an alarm."""
    alarms = {
        check
        for check in ("linearity", "variance", "normality", "independence")
        if any(test.p_value < 0.05 for test in CHECKS[check].named_tests(fit, fit.spec.order)[:1])
    }
    if np.nanmax(fit.influence.cooks_distance) > 1:
        alarms.add("influence")
    if (fit.vif["se_inflation"] ** 2 > 10).any():
        alarms.add("collinearity")
    return alarms


def alarm_rates(models):
    """In percent: any `matters`, any remark, and any alarm of the battery."""
    outcomes = []
    for fit in models:
        level = regress.diagnose(fit)[0].level
        outcomes.append((level == "matters", level in ("matters", "minor"), bool(battery(fit))))
    return 100 * np.mean(outcomes, axis=0)


def detection_rates(fault, seed, sets):
    """In percent: found, listed first, found by the battery, and the battery's only alarm."""
    outcomes = []
    for fit in fits(seed, FAULT_ROWS, sets, fault.plant, fault.fewest_covariates):
        findings, alarms = regress.diagnose(fit), battery(fit)
        found = any(one.check == fault.check and one.level in fault.found_at for one in findings)
        first = findings[0].check == fault.check and findings[0].level in ("matters", "minor")
        outcomes.append((found, first, fault.check in alarms, alarms == {fault.check}))
    return 100 * np.mean(outcomes, axis=0)
