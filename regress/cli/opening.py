"""The FILE and FORMULA that both commands take. FILE is a table or a project."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.design.suggest import suggest
from regress.errors import RegressError
from regress.store import is_project, read_project
from regress.tables import read_table, suggest_label
from regress.wording import quoted

# Not .txt: in a course's folder that is more often a note, or the answers.
TABLE_SUFFIXES = [
    ".regress",
    ".csv",
    ".tsv",
    ".xlsx",
    ".xls",
    ".xlsb",
    ".ods",
    ".parquet",
    ".rds",
    ".rda",
    ".rdata",
    ".sav",
    ".dta",
    ".sas7bdat",
    ".xpt",
]


def open_file(file: str, formula: str | None, reading: dict[str, Any]) -> Analysis:
    """Without a formula, a project has its own model and a table gets our first guess."""
    if not names_project(file):
        table = read_table(file, **reading)
        spec = suggest(table.frame) if formula is None else Spec(formula, label=suggest_label(table.frame))
        return Analysis(table, spec)
    if reading:
        flags = ", ".join("--" + name.replace("_", "-") for name in reading)
        raise RegressError(f"A project holds a table that has already been read. Leave out {flags}.")
    project = read_project(Path(file).expanduser().read_bytes())
    return project if formula is None else replace(project, spec=replace(project.spec, formula=formula))


def open_folder(folder: Path) -> dict[str, Analysis]:
    """Its tables and projects by name. Subfolders are left alone."""
    try:
        files = sorted(path for path in folder.expanduser().iterdir() if path.is_file())
    except OSError as error:
        raise RegressError(f"Cannot read the folder {quoted(str(folder))}: {error.strerror}.") from None
    opened = {}
    for path in files:
        if path.suffix.lower() in TABLE_SUFFIXES and not path.name.startswith((".", "~$")):
            try:
                opened[path.name] = open_file(str(path), None, {})
            except RegressError as error:
                raise RegressError(f"Cannot read {quoted(path.name)}. {error}") from None
    if not opened:
        raise RegressError(f"{quoted(str(folder))} holds no table or project.")
    return opened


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
