import numpy as np
import pandas as pd
import pytest

import regress
from regress.inference.describing.codes import coded_number

FRAME = pd.DataFrame(
    {
        "y": np.sin(np.arange(24)),
        "cylinders": [4, 6, 8] * 8,
        "manual": [0, 1] * 12,
        "dose": [0.5, 1, 2, 4] * 6,
        "age": range(24),
    }
)


def test_a_few_whole_values_may_be_codes():
    assert coded_number(regress.fit(FRAME, "y ~ age + manual + cylinders")) == ("cylinders", [4, 6, 8])


@pytest.mark.parametrize(
    "terms", ["manual", "dose", "age", "factor(cylinders)", "log(cylinders)", "cylinders + I(cylinders^2)"]
)
def test_other_numbers_and_chosen_forms_are_left_alone(terms):
    assert coded_number(regress.fit(FRAME, f"y ~ {terms}")) is None


def test_values_that_hardly_repeat_are_no_codes():
    assert coded_number(regress.fit(FRAME.head(8), "y ~ cylinders")) is None
