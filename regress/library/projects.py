"""A fit on any DataFrame as a project file, whose rows are numbered from 1, and back on the frame's index."""

import io
import os
import zipfile
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa

from regress.analysis import Analysis
from regress.design.build import checked_frame
from regress.design.spec import Spec
from regress.design.steps import actions
from regress.errors import RegressError
from regress.inference import fit as fitting
from regress.library.results import Fit
from regress.store import project_bytes, read_project
from regress.store.frames import to_parquet
from regress.store.project import extra_table
from regress.tables import Table
from regress.wording import quoted

INDEX = "index.parquet"  # an extra member of the zip, which the dashboard ignores


def _keeps_rows(spec: Spec) -> bool:
    return not any(action.renumbers for action in actions(spec.preparation))


def numbered(frame: pd.DataFrame, spec: Spec, name: str) -> Analysis:
    frame = checked_frame(frame)
    if _keeps_rows(spec):
        spec = replace(spec, excluded=tuple((frame.index.isin(spec.excluded).nonzero()[0] + 1).tolist()))
    return Analysis(Table(frame.set_axis(pd.RangeIndex(1, len(frame) + 1)), name), spec)


def on_index(frame: pd.DataFrame, spec: Spec) -> Fit:
    """`spec` names rows by their numbers."""
    if not _keeps_rows(spec):
        return Fit(frame, spec)
    labels = frame.index[[row - 1 for row in map(int, spec.excluded) if 0 < row <= len(frame)]]
    if frame.index.isin(labels).sum() > len(labels):
        raise RegressError(
            "An excluded row shares its index label with one that is kept. Use `frame.reset_index()` first."
        )
    return Fit(frame, replace(spec, excluded=tuple(dict.fromkeys(labels.tolist()))))


def as_bytes(analysis: Analysis) -> bytes:
    try:
        return project_bytes(analysis)
    except (pa.ArrowException, TypeError) as error:
        raise RegressError(f"A column cannot be saved. Give it one type, or drop it. ({error})") from None


def save(fit: fitting.Fit, path: Path) -> None:
    path, index = path.expanduser(), fit.data.index
    content = io.BytesIO(as_bytes(numbered(fit.data, fit.spec, path.stem)))
    if not index.equals(pd.RangeIndex(1, len(index) + 1)):
        names = [f"{place}:{name or ''}" for place, name in enumerate(index.names)]
        levels = index.set_names(names).to_frame(index=False)
        with zipfile.ZipFile(content, "a") as archive:
            archive.writestr(INDEX, to_parquet(levels))
    draft = path.with_name(f".{path.name}.{os.getpid()}")  # so that a failure leaves an older file whole
    try:
        draft.write_bytes(content.getvalue())
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise RegressError(f"Cannot write {quoted(str(path))}: {error.strerror}.") from None


def load(path: str | Path) -> Fit:
    """The fit in a project file, from `fit.save` or from the dashboard."""
    try:
        raw = Path(path).expanduser().read_bytes()
    except OSError as error:
        raise RegressError(f"Cannot read {quoted(str(path))}: {error.strerror}.") from None
    analysis = read_project(raw)
    frame = analysis.table.frame
    if (levels := extra_table(raw, INDEX)) is not None and len(levels) == len(frame):
        names = [name.partition(":")[2] or None for name in levels.columns]
        index = pd.MultiIndex.from_frame(levels, names=names)
        frame = frame.set_axis(index if len(names) > 1 else index.get_level_values(0))
    return on_index(frame, analysis.spec)
