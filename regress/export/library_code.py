"""The lines that fit the same model with the `regress` library."""

import dataclasses
from typing import Any

from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.inference.options import BY_KEYWORD
from regress.tables import ReadOptions


def library_code(analysis: Analysis) -> str:
    spec, table, used = analysis.spec, analysis.table, set[str]()

    def spelt(value: Any) -> str:
        """As `repr`, without the fields that are at their defaults."""
        if isinstance(value, tuple):
            return f"({', '.join(map(spelt, value))}{',' * (len(value) == 1)})"
        if not dataclasses.is_dataclass(value):
            return repr(value.item() if hasattr(value, "item") else value)
        used.add(name := type(value).__name__)
        chosen = (field for field in dataclasses.fields(value) if getattr(value, field.name) != field.default)
        return f"{name}({', '.join(f'{field.name}={spelt(getattr(value, field.name))}' for field in chosen)})"

    options = "" if table.options == ReadOptions() else f", options={spelt(table.options)}"
    arguments = ["frame", repr(spec.formula)] + [
        f"{keyword}={spelt(value)}"
        for keyword, option in BY_KEYWORD.items()
        if (value := getattr(spec, option.field)) != getattr(Spec(), option.field)
    ]
    read = f"regress.read_table({table.name!r}{options})"
    if analysis.example:
        read = f"open_example({analysis.example!r}).table"
    imports = ["import regress"] + ["from regress.examples import open_example"] * bool(analysis.example)
    imports += [f"from regress.tables import {', '.join(sorted(used))}"] * bool(used)
    call = f"fit = regress.fit({', '.join(arguments)})"
    if len(call) > 100:
        call = "fit = regress.fit(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")"
    return "\n".join([*imports, "", f"frame = {read}.frame", call])
