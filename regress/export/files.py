"""Each kind of export as named files: in memory, in a zip, or on disk."""

import io
import os
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from regress.errors import RegressError
from regress.wording import no_such, quoted

if TYPE_CHECKING:
    from regress.analysis import Analysis
    from regress.inference.fit import Fit

# The endings that each kind's file may have. A kind with none fills a folder.
SUFFIXES = {
    "report": (".html", ".htm"),
    "script": (".py", ".R"),
    "workbook": (".xlsx",),
    "table": (".md", ".tex", ".csv"),
    "paper": (".docx", ".tex", ".html", ".md"),
    "csv": (),
    "plots": (),
}
KINDS = tuple(SUFFIXES)
LARGE_BYTES = 5_000_000


def build(
    analysis: "Analysis", fit: "Fit", kind: str, name: str, original: str | None = None, **style: bool
) -> dict[str, bytes]:
    """The files, by name. `original` is the way to the user's own file, for a script to read if it can."""
    _check_name(kind, name)
    suffix = PurePath(name).suffix.lower()
    # Each kind loads only its own libraries.
    if kind == "report":
        from regress.export.report import report

        return {name: report(analysis, fit).encode()}
    if kind == "script":
        from regress.export.script import script

        made = script(analysis, fit, suffix, PurePath(name).stem, original)
        copy = {} if made.data.plain else {made.data_path: made.data.cleaned_copy()}
        return {name: made.text.encode(), **copy}
    if kind == "workbook":
        from regress.export.workbook import workbook

        return {name: workbook(analysis, fit)}
    if kind == "paper":
        from regress.export.paper.document import paper

        return {name: paper(analysis, fit, suffix, **style)}
    if kind == "plots":
        from regress.export.pictures import pictures

        return pictures(fit)
    from regress.export import tables, typeset

    if kind == "csv":
        return {f"{table}.csv": tables.csv_of(table, fit) for table in tables.TABLES}
    if suffix == ".csv":
        return {name: tables.csv_of("coefficients", fit)}
    return {name: (typeset.markdown if suffix == ".md" else typeset.latex)(fit).encode()}


def archive(files: Mapping[str, bytes]) -> bytes:
    """A zip. Large files are only stored, since packing them would take longer than sending them."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as bundle:
        for name, content in files.items():
            bundle.writestr(
                name, content, zipfile.ZIP_STORED if len(content) > LARGE_BYTES else zipfile.ZIP_DEFLATED
            )
    return packed.getvalue()


def check(kind: str, path: str | Path, protect: Iterable[Path] = ()) -> None:
    """Refuses a target that `write` would refuse, before any work is done."""
    path = Path(path)
    _check_name(kind, path.name)
    try:
        _check_spared(path, protect)
        if path.exists() and path.is_dir() == bool(SUFFIXES[kind]):
            found, wanted = ("folder", "file") if path.is_dir() else ("file", "folder")
            raise RegressError(f"{quoted(path)} is a {found}. Name a {wanted} to write to.")
    except OSError as error:
        raise _unwritable(path, error) from None


def write(
    analysis: "Analysis",
    fit: "Fit",
    kind: str,
    path: str | Path,
    *,
    protect: Iterable[Path] = (),
    **style: bool,
) -> list[Path]:
    """Writes one of KINDS and lists the files. The input, in `protect`, is never among them.

    A paper's table takes `intervals=True` and `stars=True`.
    """
    path, protect = Path(path), list(protect)
    check(kind, path, protect)
    folder = path.parent if SUFFIXES[kind] else path
    original = _way_to_source(analysis, protect, folder) if kind == "script" else None
    files = {
        folder / name: content
        for name, content in build(analysis, fit, kind, path.name, original, **style).items()
    }
    try:
        for target in files:
            _check_spared(target, protect)
        folder.mkdir(parents=True, exist_ok=True)
        for target, content in files.items():
            target.write_bytes(content)
    except OSError as error:
        raise _unwritable(error.filename or path, error) from None
    return list(files)


def _check_name(kind: str, name: str) -> None:
    if kind not in SUFFIXES:
        raise RegressError(no_such("export", kind, KINDS))
    if SUFFIXES[kind] and PurePath(name).suffix.lower() not in map(str.lower, SUFFIXES[kind]):
        endings = " or ".join(map(quoted, SUFFIXES[kind]))
        raise RegressError(f"A {kind} cannot be called {quoted(name)}. End its name in {endings}.")


def _check_spared(target: Path, protect: Iterable[Path]) -> None:
    # Resolving first sees through folders that do not exist yet, as in new/../data.csv.
    real = target.resolve()
    if real.exists() and any(path.exists() and real.samefile(path) for path in protect):
        raise RegressError(
            f"Writing {quoted(target)} would overwrite your data. Choose another name or folder."
        )


def _way_to_source(analysis: "Analysis", candidates: list[Path], folder: Path) -> str | None:
    source = analysis.table.source
    for path in candidates:
        # A script's reader would unpack a file by its name, so the name must be plain too.
        plain = path.suffix.lower() in (".csv", ".txt") and path.is_file()
        if plain and source is not None and path.stat().st_size == len(source):
            try:
                return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
            except ValueError:  # on another drive
                return None
    return None


def _unwritable(path: object, error: OSError) -> RegressError:
    return RegressError(f"{quoted(path)} cannot be written: {error.strerror}. Choose another place.")
