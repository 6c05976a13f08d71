"""Clicks at random, swapping data, models and pages: no exception and no stale number.

For a long run: REGRESS_RANDOM_STEPS=1000 REGRESS_RANDOM_SEEDS=10,11,12 pytest tests/test_random_use.py
"""

import os

import pytest

from tests.random_use.user import User

STEPS = int(os.environ.get("REGRESS_RANDOM_STEPS", "50"))
SEEDS = [int(seed) for seed in os.environ.get("REGRESS_RANDOM_SEEDS", "1,2").split(",")]


@pytest.mark.parametrize("seed", SEEDS)
def test_random_use_meets_no_fault_and_no_stale_number(seed, caplog):
    user = User(seed)
    try:
        for _ in range(STEPS):
            user.step()
    finally:
        print(*user.story, sep="\n")  # pytest shows it on a failure
    assert [record.getMessage() for record in caplog.records if record.exc_info] == []
    assert len(user.worked) >= min(STEPS // 4, 50)
