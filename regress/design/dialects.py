"""Names as Stata, R and typeset text write them. Only the table can tell these from a column's own name."""

import re
from collections.abc import Container

from regress.design.parser import TOKEN

_SUSPECT = re.compile(r"[$²³～∼˜]|\b(?:[icLD]|L\d+)\.")
_REWRITES = {
    r"i\.(?P<x>.+)": r"factor(\g<x>)",
    r"c\.(?P<x>.+)": r"\g<x>",
    r"L\.(?P<x>.+)": r"lag(\g<x>)",
    r"L(\d+)\.(?P<x>.+)": r"lag(\g<x>, \1)",
    r"D\.(?P<x>.+)": r"diff(\g<x>)",
    r"(?P<x>.+)²": r"I(\g<x>^2)",
    r"(?P<x>.+)³": r"I(\g<x>^3)",
}


def respelt(formula: str, columns: Container[str]) -> str:
    if not _SUSPECT.search(formula):
        return formula
    if "~" not in formula:
        formula = re.sub("[～∼˜]", "~", formula, count=1)
    pieces: list[str] = []
    for token in TOKEN.finditer(formula.strip()):
        if token["symbol"] == "$" and pieces:  # `data$x` is `x`
            pieces[-1] = " "
        else:
            pieces.append(f" {_name(token['name'], columns)}" if token["name"] else token[0])
    return "".join(pieces)


def _name(name: str, columns: Container[str]) -> str:
    for pattern, rewritten in _REWRITES.items():
        if name not in columns and (match := re.fullmatch(pattern, name)) and match["x"] in columns:
            return match.expand(rewritten)
    return name
