"""An example's analysis as query parameters, so that its address needs no storage."""

from collections.abc import Mapping
from dataclasses import replace

import msgspec

from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.errors import RegressError
from regress.store.specs import Fields, from_fields, to_fields

PARAMETERS = ("example", "spec", "pinned")


def to_query(analysis: Analysis) -> dict[str, str]:
    assert analysis.example is not None
    query = {"example": analysis.example, "spec": msgspec.json.encode(_choices(analysis.spec)).decode()}
    if analysis.pinned:
        query["pinned"] = msgspec.json.encode([_choices(spec) for spec in analysis.pinned]).decode()
    return query


def from_query(query: Mapping[str, str], example: Analysis) -> Analysis:
    """The example with the address's models in place of its opening one."""
    try:
        spec = (
            from_fields(msgspec.json.decode(query["spec"], type=Fields)) if "spec" in query else example.spec
        )
        pinned = tuple(map(from_fields, msgspec.json.decode(query.get("pinned", "[]"), type=list[Fields])))
    except ValueError as error:
        raise RegressError(
            "The model in this address is cut short or mistyped. Copy the whole link."
        ) from error
    return replace(example, spec=spec, pinned=pinned)


def _choices(spec: Spec) -> Fields:
    """The version, and the fields that are not at their defaults."""
    defaults = to_fields(Spec()) | {"version": None}
    return {name: value for name, value in to_fields(spec).items() if value != defaults[name]}
