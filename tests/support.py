"""Paths and loaders that the tests share."""

import json
from pathlib import Path

import pandas as pd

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
