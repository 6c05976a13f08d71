"""What the tests and the benchmarks share: drivers of the server and the browser, and simulated data."""

from pathlib import Path

ROOT = Path(__file__).parent.parent
