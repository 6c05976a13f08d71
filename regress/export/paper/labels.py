"""Names as a reader wants them: `I(exper^2)` as exper², with each column's own label if it has one."""

import re

from regress.design.layout import INTERCEPT, Part
from regress.design.notation import derivation, write
from regress.design.syntax import Call, Name, Node, with_children
from regress.inference.model import Model

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def readable(node: Node, fit: Model) -> str:
    """Names are only numbered until the end, so that tidying the operators cannot touch them."""
    names: list[str] = []
    title = fit.spec.preparation.title

    def plain(part: Node) -> Node:
        if isinstance(part, Call) and part.function == "I":
            return plain(part.arguments[0])
        if not isinstance(part, Name):
            return with_children(part, plain)
        if (
            part.name not in fit.design.table
            and title(part.name) == part.name
            and (call := derivation(part.name))
        ):
            return plain(call)
        names.append(title(part.name))
        return Name(f"\0{len(names) - 1}")

    text = re.sub(r"\^(\d+)(?![\d.])", lambda match: match[1].translate(_RAISED), write(plain(node)))
    text = text.replace(" * ", " × ").replace(" == ", " = ").replace(" >= ", " ≥ ").replace(" <= ", " ≤ ")
    return re.sub(r"`\0(\d+)`", lambda match: names[int(match[1])], text)


def response_label(fit: Model) -> str:
    levels = fit.design.response_levels
    return readable(fit.design.formula.response, fit) + (f": {levels[1]}" if levels else "")


def coefficient_labels(fit: Model) -> list[str]:
    return [
        " × ".join(_piece(fit, *each) for each in parts) if parts else INTERCEPT
        for parts in fit.design.layout.column_parts
    ]


def _piece(fit: Model, part: Part, piece: int) -> str:
    basis, name = fit.design.layout.variables[part.variable], readable(part.factor.expression, fit)
    if basis.levels:
        return f"{name}: {basis.levels[piece]}"
    if not basis.scalable:
        return f"{name}, curve {piece} of {part.factor.degree}"
    return name + str(piece).translate(_RAISED) if part.factor.raw and piece > 1 else name
