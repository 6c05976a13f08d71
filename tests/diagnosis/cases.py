"""Fits and data that the tests of findings share."""

from dataclasses import replace

import numpy as np
import pandas as pd

import regress
from regress.examples import open_example


def example(name, formula=None):
    analysis = open_example(name)
    return regress.Fit(analysis.table.frame, replace(analysis.spec, formula=formula or analysis.spec.formula))


def by_check(fit, **options):
    return {finding.check: finding for finding in regress.diagnose(fit, **options)}


def remarks(fit):
    return [(finding.check, finding.level) for finding in regress.diagnose(fit) if finding.is_remark]


def sound(n=200, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": rng.uniform(1, 9, n), "b": rng.normal(size=n), "e": rng.normal(size=n)})
    return frame.assign(g=rng.choice(list("pqr"), n), t=range(n), y=frame["a"] + frame["b"] + frame["e"])
