"""Gives every column a name of its own."""

import unicodedata

from regress.tables.table import Decision
from regress.wording import listed, names, quoted


def unique_names(written: list[str]) -> tuple[list[str], list[Decision]]:
    """A name that the file uses once is never given to another column."""
    tidy = [
        " ".join(unicodedata.normalize("NFC", name).replace("\ufeff", "").replace("\0", "").split())
        for name in written
    ]
    taken, seen = set(tidy), set()
    result, unnamed, renamed = [], [], []
    suffixes: dict[str, int] = {}
    for position, name in enumerate(tidy, 1):
        new = name
        if not name or name in seen:
            new = stem = name or (
                "row" if position == 1 and all(tidy[1:]) and len(tidy) > 1 else f"column{position}"
            )
            while new in taken:
                suffixes[stem] = suffixes.get(stem, 1) + 1
                new = f"{stem}_{suffixes[stem]}"
            taken.add(new)
            if name:
                renamed.append(f"{quoted(name)} in column {position} is now {quoted(new)}")
            else:
                unnamed.append(new)
        seen.add(name)
        result.append(new)
    decisions = []
    if renamed:
        decisions.append(Decision(f"Names were repeated, so {listed(renamed, 4)}."))
    if unnamed and any(tidy):
        subject = "A column without a name is" if len(unnamed) == 1 else "Columns without names are"
        decisions.append(Decision(f"{subject} called {names(unnamed, 4)}."))
    return result, decisions
