"""What a ridge fit has in place of standard errors."""

import math
from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from regress.core.blocks import Array
from regress.inference.covariances.classical import Classical
from regress.inference.covariances.covariance import ESTIMATE_COLUMNS, FTest
from regress.inference.estimators.ridge import NO_TESTS


class Shrunken(Classical):
    """Predictions get the intervals that follow from reading the penalty as a prior. Nothing gets a test."""

    choices: ClassVar = {}
    label = "none"

    def notes(self) -> Iterator[str]:
        yield NO_TESTS

    def t_table(self, estimates: Array, loadings: Array) -> Array:
        return np.column_stack([estimates, np.full((len(estimates), len(ESTIMATE_COLUMNS) - 1), np.nan)])

    def f_test(self, directions: Array, departures: Array | None = None) -> FTest:
        return FTest(math.nan, math.nan, math.nan)
