"""The FILE and FORMULA that both commands take. FILE is a table or a project."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.design.suggest import suggest_spec
from regress.errors import RegressError
from regress.store import is_project, read_project
from regress.tables import read_table, suggest_label


def open_file(file: str, formula: str | None, reading: dict[str, Any]) -> Analysis:
    """Without a formula, a project has its own model and a table gets our first guess."""
    if not names_project(file):
        table = read_table(file, **reading)
        spec = (
            suggest_spec(table.frame) if formula is None else Spec(formula, label=suggest_label(table.frame))
        )
        return Analysis(table, spec)
    if reading:
        flags = ", ".join("--" + name.replace("_", "-") for name in reading)
        raise RegressError(f"A project holds a table that has already been read. Leave out {flags}.")
    project = read_project(Path(file).expanduser().read_bytes())
    return project if formula is None else replace(project, spec=replace(project.spec, formula=formula))


def names_project(file: str) -> bool:
    """False for a file that cannot be opened, which `read_table` then explains."""
    path = Path(file).expanduser()
    try:
        if not path.is_file():  # looking into a pipe would use up its first bytes
            return False
        with path.open("rb") as stream:
            return is_project(path.name, stream.read(64))
    except OSError:
        return False
