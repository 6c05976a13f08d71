"""Paths and loaders that the tests share."""

import json
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests" / "data"
PITFALLS = DATA / "pitfalls"
EXAMPLES = ROOT / "regress" / "examples"


def plain_csv(path):
    """A clean CSV through pandas alone, with rows numbered from 1 as in R."""
    frame = pd.read_csv(path)
    frame.index += 1
    return frame


def example_frame(name):
    return plain_csv(EXAMPLES / f"{name}.csv")


def r_answers(name):
    """What tests/data/r/NAME.R wrote."""
    return json.loads((DATA / "r" / f"{name}.json").read_text(encoding="utf-8"))


def needs(program):
    """Marks a test that runs `program`. Where that is missing the test is skipped, but never in CI."""
    missing = not shutil.which(program) and not os.environ.get("CI")
    return pytest.mark.skipif(missing, reason=f"{program} is not installed")
