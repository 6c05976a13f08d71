"""A small run of the calibration benchmark, held to the same targets."""

import pytest

from tooling import simulated
from tooling.calibration import FAULTS, alarm_rates, detection_rates, fits

SEED = 500


def test_sound_data_seldom_raises_an_alarm():
    matters, remark, battery = alarm_rates(fit for n in (30, 80, 300) for fit in fits(SEED, n, 70))
    assert matters <= 5
    assert remark <= 15 < battery


def test_a_harmless_departure_on_large_data_does_not_matter():
    matters, remark, battery = alarm_rates(fits(SEED, 13_000, 30, simulated.harmless))
    assert matters <= 5
    assert min(remark, battery) > 60


@pytest.mark.parametrize("fault", FAULTS)
def test_a_clear_fault_is_found_and_listed_first(fault):
    found, first, *_ = detection_rates(FAULTS[fault], SEED, 50)
    assert found >= 90
    assert first >= 80
