"""A Spec as JSON and back. Links, recent work, project files and examples' addresses all pass through here.

When a choice changes its meaning, add a function to `MIGRATIONS` that rewrites the older fields so that they
give the same model as before.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec

from regress.design.formula import without_self_products
from regress.design.notation import parse_formula_tree, write
from regress.design.spec import Spec
from regress.errors import RegressError

Fields = dict[str, Any]  # plain JSON values; an address omits those that are at their defaults


def _to_version_2(fields: Fields) -> Fields:
    """In version 1 a cluster column alone gave CR1 errors, and a formula could cross a term with itself."""
    if fields.get("cluster") is not None and fields.get("errors", "classical") == "classical":
        fields = fields | {"errors": "HC1"}
    with suppress(RegressError):  # a formula that cannot be read is refused when it is fitted
        left, right = parse_formula_tree(fields.get("formula", ""))
        if (plain := without_self_products(right)) != right:
            fields = fields | {"formula": f"{write(left)} ~ {write(plain)}"}
    return fields


MIGRATIONS: list[Callable[[Fields], Fields]] = [_to_version_2]


def current_version() -> int:
    return len(MIGRATIONS) + 1


def to_fields(spec: Spec) -> Fields:
    # A row label or a filter's value that was taken from a frame is a NumPy scalar.
    fields = msgspec.to_builtins(spec, enc_hook=lambda scalar: scalar.item())
    return {"version": current_version(), **fields}


def from_fields(fields: Fields) -> Spec:
    """Fields that name no version are of version 1. Raises ValueError if they are not a Spec's."""
    version = fields.get("version", 1)
    if not isinstance(version, int) or version < 1:
        raise ValueError("not a version")
    if version > current_version():
        raise RegressError("A newer Regress saved this model. Update Regress to open it.")
    try:
        for migrate in MIGRATIONS[version - 1 :]:
            fields = migrate(fields)
    except (TypeError, AttributeError) as error:
        raise ValueError("a field has the wrong type") from error
    return msgspec.convert(fields, Spec)
