"""An example's analysis as query parameters, so that its address needs no storage."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

import msgspec

from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.errors import RegressError
from regress.store.record import to_json

PARAMETERS = ("example", "spec", "pinned")


def to_query(analysis: Analysis) -> dict[str, str]:
    assert analysis.example is not None
    query = {"example": analysis.example, "spec": to_json(_choices(analysis.spec)).decode()}
    if analysis.pinned:
        query["pinned"] = to_json([_choices(spec) for spec in analysis.pinned]).decode()
    return query


def from_query(query: Mapping[str, str], example: Analysis) -> Analysis:
    """The example with the address's models in place of its opening one."""
    try:
        spec = msgspec.json.decode(query["spec"], type=Spec) if "spec" in query else example.spec
        pinned = msgspec.json.decode(query.get("pinned", "[]"), type=tuple[Spec, ...])
    except msgspec.DecodeError as error:
        raise RegressError(
            "The model in this address is cut short or mistyped. Copy the whole link."
        ) from error
    return replace(example, spec=spec, pinned=pinned)


def _choices(spec: Spec) -> dict[str, Any]:
    defaults = Spec()
    values = {field.name: getattr(spec, field.name) for field in fields(spec)}
    return {name: value for name, value in values.items() if value != getattr(defaults, name)}
