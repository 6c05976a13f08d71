"""Tests for errors that rest on few independent parts: df for each function, Hotelling's T² for several."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from regress.core.blocks import Array, Positions
from regress.core.sampling import sample_positions
from regress.design.spelling import Speller
from regress.inference.covariances import script_functions
from regress.inference.covariances.carrying import Carried, Examined
from regress.inference.covariances.clustered import NAMES
from regress.inference.covariances.covariance import Covariance, FTest

MOST_WORK = 1e9  # multiplications, for the df of many predictions
UNTESTED = "# One or two clusters carry these, and the model fits them exactly. They have no test."


class SmallSample(Covariance):
    permutes = True
    r_package = None

    @abstractmethod
    def examine(self, loadings: Array, tests: bool = True) -> Examined:
        """Without `tests`, it looks for no clusters that carry a function."""

    @abstractmethod
    def joint_df(self, directions: Array) -> float:
        """Of a Wishart matrix as variable as these functions' covariance. NaN if that misses part of it."""

    @property
    @abstractmethod
    def work(self) -> float:
        """Roughly how many multiplications one function's df take."""

    def degrees_of_freedom(self, loadings: Array) -> Array:
        return self.examine(loadings, tests=False).df

    def at_rows(self, n: int, loadings: Callable[[Positions], Array]) -> tuple[Array | float, Array | float]:
        """Where that would take long, all rows get the worst of a sample of them."""
        most = max(int(MOST_WORK / self.work), 30)
        df, unseen, _ = self.examine(loadings(sample_positions(n, most)), tests=False)
        return (df, unseen) if n <= most else (df.min(), unseen.max())

    def _t_tests(self, estimates: Array, loadings: Array) -> Array:
        return self._tested(estimates, loadings, self.examine(loadings))

    def _tested(self, estimates: Array, loadings: Array, examined: Examined) -> Array:
        errors = self.std_errors(loadings)
        for position, each in examined.carried.items():
            if each.test and each.unseen:
                errors[position] = each.test.spread
        table = self._t_table(estimates, errors, examined.df)
        for position, each in examined.carried.items():
            if each.test:
                (low, high), estimate = each.test.departures(self.spec.confidence), estimates[position]
                table[position, 3:] = each.test.p_value(estimate), estimate - high, estimate - low
            elif each.unseen:
                table[position, 2:] = np.nan
        return table

    def _f_test(self, directions: Array, departures: Array) -> FTest:
        """For clusters this is clubSandwich's HTZ."""
        if (restrictions := len(directions)) == 1:
            df, _, carried = examined = self.examine(directions)
            t, p_value = self._tested(departures, directions, examined)[0, 2:4].tolist()
            return FTest(t**2, p_value, math.nan if carried and carried[0].test else float(df[0]))
        f = self.wald_f(directions, departures)
        if math.isnan(f) or not (wishart := self.joint_df(directions)) > restrictions - 1:
            return FTest(math.nan, math.nan, math.nan)
        return FTest.of(f * (1 - (restrictions - 1) / wishart), restrictions, wishart - restrictions + 1)

    @property
    def _reweighted(self) -> bool:
        """Then a script's `fit` is the last step of its `model`, on rows multiplied by `roots`."""
        return self.estimates.root_weights is not self.design.root_weights

    def python_results(self, speller: Speller, functions: str, loadings: Array) -> list[str]:
        roots = "roots" if self._reweighted else "np.sqrt(fit.model.weights)"
        carried, lines = self.examine(loadings).carried, []
        for position, each in carried.items():
            if each.test:
                keys = "np.zeros(len(data))" if each.along is None else speller.column(each.along)
                name, numbers = self._in_script(each)
                arguments = f"{name}, {numbers}, {keys}, {list(each.test.common)}, {self.spec.confidence}"
                lines += [
                    f"row = X.columns[{position}]",
                    f"spread, *tested = permuted(fit, {roots}, {functions}[{position}], {arguments})",
                    'coefficients.loc[row, "p_value":] = tested',
                    *[f'coefficients.loc[row, "std_error":"t"] = spread, estimate[{position}] / spread']
                    * each.unseen,
                ]
        if lines:
            lines.insert(0, script_functions.python("permuted")[:-1])
        if untested := [position for position, each in carried.items() if each.unseen and not each.test]:
            lines += [UNTESTED, f'coefficients.loc[X.columns[{untested}], "t":] = np.nan']
        return lines

    def r_results(self, speller: Speller, functions: str, loadings: Array) -> list[str]:
        roots = "roots" if self._reweighted else "1" if self.design.weights is None else "sqrt(weights(fit))"
        carried, lines = self.examine(loadings).carried, []
        for position, each in carried.items():
            if each.test:
                keys = "numeric(nrow(data))" if each.along is None else speller.column(each.along)
                (name, numbers), row = self._in_script(each), position + 1
                carriers, common = _r_vector(number + 1 for number in numbers), _r_vector(each.test.common)
                arguments = f"{name}, {carriers}, {keys}, {common}, {self.spec.confidence}"
                lines += [
                    f"tested <- permuted(fit, {roots}, {functions}[{row}, ], {arguments})",
                    f"coefficients[{row}, 4:6] <- tested[-1]",
                    *[f"coefficients[{row}, 2:3] <- c(tested[1], estimate[{row}] / tested[1])"] * each.unseen,
                ]
        if lines:
            lines.insert(0, script_functions.r("permuted")[:-1])
        if untested := [position + 1 for position, each in carried.items() if each.unseen and not each.test]:
            lines += [UNTESTED, f"coefficients[{_r_vector(untested)}, 3:6] <- NA"]
        return lines

    def _in_script(self, carried: Carried) -> tuple[str, list[int]]:
        """What a script calls the grouping, and how it numbers these clusters once it has sorted the rows."""
        groups = self.design.groups(carried.grouping)
        appearing = pd.unique(groups[self.design.row_order(self.sorted_by)] if self.sorted_by else groups)
        name = NAMES[self.spec.groupings[1:] == (carried.grouping,)]
        return name, np.argsort(appearing)[carried.clusters].tolist()


def _r_vector(numbers: Iterable[float]) -> str:
    return f"c({', '.join(map(str, numbers))})"
