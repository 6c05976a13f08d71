"""How often the findings are right, beside the usual battery of tests. See docs/findings.md."""

from collections.abc import Iterator

from benchmarks.harness import Result
from tooling import simulated
from tooling.calibration import FAULT_ROWS, FAULTS, alarm_rates, detection_rates, fits

# The thresholds were chosen on seeds below 100.
SEED = 2027
SOUND_SIZES = {30: 400, 60: 400, 150: 400, 500: 300, 2_000: 200, 10_000: 60, 50_000: 40}
HARMLESS_SIZES = {5_000: 140, 20_000: 80, 50_000: 60}
FAULT_SETS = 400


def run() -> Iterator[Result]:
    for n, sets in SOUND_SIZES.items():
        matters, remark, usual = alarm_rates(fits(SEED, n, sets))
        shape = f"{sets} sets of {n:,} rows"
        yield Result("sound data: any `matters`", shape, matters, {"battery": usual}, "%", at_most=5)
        yield Result("sound data: any remark", shape, remark, {"battery": usual}, "%", at_most=15)
    for n, sets in HARMLESS_SIZES.items():
        matters, _, usual = alarm_rates(fits(SEED, n, sets, simulated.harmless))
        shape = f"{sets} sets of {n:,} rows"
        yield Result("harmless departure: any `matters`", shape, matters, {"battery": usual}, "%", at_most=5)
    for name, fault in FAULTS.items():
        found, first, usual, alone = detection_rates(fault, SEED, FAULT_SETS)
        shape = f"{FAULT_SETS} sets of {FAULT_ROWS} rows"
        yield Result(f"{name}: found", shape, found, {"battery": usual}, "%", at_least=90)
        yield Result(
            f"{name}: listed first", shape, first, {"battery, as its only alarm": alone}, "%", at_least=80
        )
