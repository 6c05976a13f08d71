"""One part of a term, as it is written. `bases` gives it its columns."""

from dataclasses import dataclass
from functools import cached_property

from regress.design.expression import columns_of, label_of
from regress.design.notation import write
from regress.design.syntax import Call, Node, Text


@dataclass(frozen=True)
class Factor:
    """`x`, `log(x)`, `factor(x)`, `poly(x, 3)` or `poly(x, 3, raw=TRUE)`."""

    expression: Node
    function: str | None = None  # the call around the expression that picks its basis
    degree: int = 0  # 0 where the function takes none
    raw: bool = False
    reference: str | None = None  # a level, if the formula names one

    def __hash__(self) -> int:
        return hash(self.text)  # the text is cached, whereas hashing the tree would walk it every time

    @cached_property
    def text(self) -> str:
        inner = write(self.expression) + (f", {self.degree}" if self.degree else "") + ", raw=TRUE" * self.raw
        if self.reference is not None:
            return f"relevel(factor({inner}), ref={write(Text(self.reference))})"
        return f"{self.function}({inner})" if self.function else inner

    @cached_property
    def label(self) -> str:
        return self.text if self.function else label_of(self.expression)

    @property
    def bare(self) -> Node:
        """The expression less any `I()` around it, to stand within another."""
        node = self.expression
        return node.arguments[0] if isinstance(node, Call) and node.function == "I" else node

    @cached_property
    def columns(self) -> list[str]:
        return columns_of(self.expression)
