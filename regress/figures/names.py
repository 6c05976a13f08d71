"""Users' names, made to fit a plot."""

import re
import textwrap
from collections.abc import Iterable
from itertools import count, pairwise

from regress.figures.theme import plain, without_middle
from regress.wording import excerpt


def short_names(names: Iterable[object], most: int) -> list[str]:
    """As plotly markup. Different names get different labels, even if that takes over `most` characters."""
    return [plain(name) for name in abbreviated(names, most)]


def wrapped_names(names: Iterable[object], width: int, lines: int) -> list[str]:
    """`short_names`, broken into about this many lines, between words where possible."""
    labels = []
    for name in abbreviated(names, width * lines):
        # textwrap breaks at spaces, so a name such as net_income gets one after each underscore.
        pieces = textwrap.wrap(name.replace("_", "_ "), width + 2)
        pieces = [piece.replace("_ ", "_") for piece in pieces]
        labels.append("<br>".join(map(plain, pieces if len(pieces) <= lines else textwrap.wrap(name, width))))
    return labels


def abbreviated(names: Iterable[object], most: int) -> list[str]:
    """Each name cut to `most` characters, keeping the word in which it differs from the most similar one."""
    texts = [" ".join(str(name).split()) for name in names]
    shared = dict.fromkeys(texts, 0)  # the longest prefix that each has in common with another
    for first, second in pairwise(sorted(shared)):
        same = next((i for i, letter in enumerate(first) if letter != second[i]), len(first))
        shared[first], shared[second] = max(shared[first], same), same
    attempts = ([_cut(text, shared[text], length) for text in texts] for length in count(most))
    return next(labels for labels in attempts if len(set(labels)) == len(shared))


def _cut(text: str, shared: int, most: int) -> str:
    if len(text) <= most or shared < most // 2 - 2:
        return without_middle(text, most)
    head = most // 3
    tail = most - head - 1
    word = len(re.sub(r"[^\W_]+$", "", text[:shared]))  # where the word that differs starts
    return f"{text[:head]}…{excerpt(text[min(max(word, shared + 4 - tail), len(text) - tail) :], tail)}"
