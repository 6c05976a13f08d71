import numpy as np
from scipy import stats

from regress.core.sampling import sample_positions, shuffled


def test_few_rows_are_all_taken():
    assert sample_positions(5, 5, np.arange(5.0)[::-1]).tolist() == [0, 1, 2, 3, 4]


def test_a_sample_falls_in_step_with_no_cycle():
    rows = sample_positions(28_000, 4_000)
    assert len(rows) == 4_000 and (np.diff(rows) > 0).all()
    for period in range(2, 30):
        assert stats.chisquare(np.bincount(rows % period, minlength=period)).pvalue > 1e-3


def test_with_a_key_the_files_order_does_not_count():
    rng = np.random.default_rng(1)
    values = rng.normal(size=5_000)
    other = np.sort(values)
    drawn = [np.sort(key[sample_positions(5_000, 500, key)]) for key in (values, other)]
    np.testing.assert_array_equal(*drawn)
    np.testing.assert_array_equal(values[shuffled(values)], other[shuffled(other)])
    for sample in (drawn[0], other[shuffled(other)[:500]]):
        assert stats.kstest(sample, "norm").pvalue > 0.01
