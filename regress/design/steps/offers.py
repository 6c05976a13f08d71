"""Steps that a table seems to call for: scores for a worded scale, and filling down a label written once."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from regress.design.levels import encode_levels, is_category
from regress.tables.editing.step import Step
from regress.wording import quoted

MOST_ANSWERS = 12
_NO_ANSWER = re.compile(
    r"(do ?n.?t|do not) know|not applicable|n/?a|prefer not.*|refused?|no answer|unsure|not sure"
)
_NUMBERED = re.compile(r"\(?(-?\d+)\s*[-–=.:)]\s*[^\d\s].*|\D+\((-?\d+)\)")
_NEUTRAL = re.compile(r"neutral|neither\b.*|undecided|no opinion|average")
_STRENGTHS = {"slightly": 1, "somewhat": 2, "fairly": 2, "moderately": 2, "tend to": 2, "": 3, "mostly": 3}
_STRENGTHS |= {"very": 4, "strongly": 4, "extremely": 5, "completely": 5, "totally": 5}
_OPPOSITES = {
    "agree": "disagree",
    "satisfied": "dissatisfied|unsatisfied",
    "likely": "unlikely",
    "important": "unimportant",
    "happy": "unhappy",
    "good": "poor|bad",
    "easy": "difficult|hard",
}
_LADDERS = (
    ("never", "rarely|seldom", "sometimes|occasionally", "often|frequently|usually", "always|very often"),
    ("poor", "fair", "good", "very good", "excellent"),
    ("not at all.*", "slightly.*|a little", "moderately.*|somewhat.*", "very.*|quite a bit", "extremely.*"),
)


class Offer(NamedTuple):
    reason: str
    label: str
    step: Step


def offers(frame: pd.DataFrame) -> Iterator[Offer]:
    for name, cells in ((str(name), cells) for name, cells in frame.items() if is_category(cells)):
        codes, labels = encode_levels(cells)
        if scores := scale_scores(labels):
            numbers = [score for score in scores.values() if score is not None]
            step = Step("score", (name,), name, pairs=tuple(scores.items()))
            label = f"Score it {min(numbers):g} to {max(numbers):g}"
            yield Offer(f"{quoted(name)} holds answers on a worded scale.", label, step)
        elif _written_once(codes):
            reason = f"{quoted(name)} has each name once, with blank cells beneath it."
            yield Offer(reason, "Fill down", Step("fill_down", (name,)))


def _written_once(codes: np.ndarray) -> bool:
    """Blocks of like length, from the first row on. Sparse remarks have neither."""
    starts = np.flatnonzero(codes >= 0)
    if len(starts) < 2 or starts[0] or len(np.unique(codes[starts])) < len(starts):
        return False
    lengths = np.diff(starts, append=len(codes))
    return bool((lengths > 1).mean() >= 0.8 and lengths.max() <= 5 * np.median(lengths))


def scale_scores(labels: Sequence[str]) -> dict[str, float | None] | None:
    """The answers in the order of their scale, each with its score; None unless they all belong to one."""
    if len(labels) > MOST_ANSWERS:
        return None
    words = {label: " ".join(label.casefold().split()) for label in labels}
    answers = {label: text for label, text in words.items() if not _NO_ANSWER.fullmatch(text.split("- ")[-1])}
    readings = [_numbered(answers), *(_on_ladder(answers, rungs) for rungs in _LADDERS)]
    readings += [_two_sided(answers, *pair) for pair in _OPPOSITES.items()]
    for scores in readings:
        if len(scores) == len(answers) and len(set(scores.values())) > 2:
            ordered: dict[str, float | None] = dict(sorted(scores.items(), key=lambda pair: pair[1]))
            return ordered | {label: None for label in labels if label not in answers}
    return None


def _numbered(answers: dict[str, str]) -> dict[str, float]:
    """As in `2 - Rarely`, if they are the words of a scale: `2 - North` is only a code."""
    matches = {label: match for label, text in answers.items() if (match := _NUMBERED.fullmatch(text))}
    known = "|".join([*(rung for rungs in _LADDERS for rung in rungs), *_OPPOSITES, *_OPPOSITES.values()])
    if sum(bool(re.search(rf"\b({known})\b", text)) for text in answers.values()) < 2:
        return {}
    return {label: float(match[1] or match[2]) for label, match in matches.items()}


def _on_ladder(answers: dict[str, str], rungs: Sequence[str]) -> dict[str, float]:
    return {
        label: float(score)
        for label, text in answers.items()
        for score, rung in enumerate(rungs, 1)
        if re.fullmatch(rung, text)
    }


def _two_sided(answers: dict[str, str], positive: str, negative: str) -> dict[str, float]:
    """An answer that nobody gave keeps its place if its opposite was given."""
    leanings = {}
    for label, text in answers.items():
        match = re.fullmatch(rf"(.*?) ?\b(?:({positive})|{negative})\b ?(.*)", text)
        if match and (strength := _STRENGTHS.get(match[1] + match[3])):
            leanings[label] = strength if match[2] else -strength
        if _NEUTRAL.fullmatch(text):
            leanings[label] = 0
    scale = sorted({sign * leaning for leaning in leanings.values() for sign in (1, -1)})
    return {label: scale.index(leaning) + 1.0 for label, leaning in leanings.items()}
