"""`python -m benchmarks [NAME ...]` runs benchmark modules and prints a Markdown table for each."""

import importlib
import pkgutil
import sys

import benchmarks
from benchmarks.harness import Result


def figure(value: float, unit: str) -> str:
    if unit == "s" and value < 1:
        value, unit = 1000 * value, "ms"
    digits = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{digits}{'' if unit in ('%', 'x') else ' '}{unit}".strip()


def row(result: Result) -> str:
    peers = ", ".join(f"{name} {figure(value, result.unit)}" for name, value in result.peers.items())
    ratio = f"{result.ratio:.2g}x" if result.ratio and result.ratio < 10 else f"{result.ratio or 0:.0f}x"
    targets = [
        *([f"{result.speedup:.2g}x"] if result.speedup else []),
        *([f"≤ {figure(result.at_most, result.unit)}"] if result.at_most is not None else []),
        *([f"≥ {figure(result.at_least, result.unit)}"] if result.at_least is not None else []),
    ]
    target = ", ".join(targets) + ("" if result.met else " **missed**")
    timed = result.peers and result.unit != "%"
    cells = [
        result.task,
        result.shape,
        figure(result.ours, result.unit),
        peers,
        ratio if timed else "",
        target,
    ]
    return f"| {' | '.join(cells)} |"


def main(names: list[str]) -> int:
    found = [module.name for module in pkgutil.iter_modules(benchmarks.__path__) if module.name[0] != "_"]
    missed = 0
    for name in names or found:
        module = importlib.import_module(f"benchmarks.{name}")
        if not hasattr(module, "run"):
            continue
        print(f"\n### {name}\n\n| Task | Data | Regress | Peers | Speed-up | Target |\n{'|---' * 6}|")
        for result in module.run():
            print(row(result), flush=True)
            missed += not result.met
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
