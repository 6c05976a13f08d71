"""`regress.show`: the dashboard in a process of its own, and the model that is on its screen."""

import html
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from regress.analysis import Analysis
from regress.design.build import checked_frame
from regress.design.spec import Spec
from regress.design.suggest import suggest
from regress.errors import RegressError
from regress.export.spreadsheet import unused_name
from regress.inference import fit as fitting
from regress.library.projects import as_bytes, numbered, on_index
from regress.library.results import Fit
from regress.store import Store, read_project

PROJECT = "data.regress"
_open: list["Dashboard"] = []  # so that one whose result nobody keeps still runs


def show(data: Any, formula: str | None = None, *, open_browser: bool = True) -> "Dashboard":
    """Opens the dashboard on a table or a fit, and returns at once. It ends with `.close()`, or Python."""
    frame = checked_frame(data.data if isinstance(data, fitting.Fit) else data)
    spec = replace(data.spec, formula=data.design.formula.text) if isinstance(data, fitting.Fit) else None
    if formula is not None:
        spec = replace(spec or Spec(), formula=formula)
        spec = replace(spec, formula=Fit(frame, spec).design.formula.text)
    _open.append(Dashboard(frame, spec or suggest(frame), open_browser))
    return _open[-1]


class Dashboard:
    def __init__(self, frame: pd.DataFrame, spec: Spec, open_browser: bool) -> None:
        self._frame = frame
        self._names: str | None = None
        self._last: Analysis | None = None
        if spec.label is None and frame.index.dtype.kind not in "iu":  # name the rows as the frame does
            self._names = unused_name(str(frame.index.name or "row"), frame.columns)
            frame = frame.assign(**{self._names: [str(label) for label in frame.index]})
        project = as_bytes(numbered(frame, replace(spec, label=spec.label or self._names), "notebook"))
        self._opening = read_project(project)
        self._folder = Path(tempfile.mkdtemp(prefix="regress-"))  # private, and deleted by the server
        (self._folder / PROJECT).write_bytes(project)
        command = [sys.executable, "-m", __name__, str(self._folder), *["--no-browser"] * (not open_browser)]
        # In a session of its own, or interrupting a notebook's cell would stop it too.
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, start_new_session=True
        )
        self._url: str | None = None

    @property
    def url(self) -> str:
        """Waits for the server to start. It holds the access token."""
        if self._url is None and self._process.stdout:
            found = re.search(r"http\S+", self._process.stdout.readline())
            self._url = found[0] if found else None
        if self._url is None:
            raise RegressError("The dashboard did not start. Run `regress` in a terminal to see why.")
        return self._url

    @property
    def fit(self) -> Fit:
        """The model that was last on screen, on the frame's own index."""
        store = Store(self._folder / "visits", sys.maxsize)
        analysis = ((key := store.latest()) and store.load(key)) or self._last or self._opening
        self._last, spec = analysis, analysis.spec
        if analysis.table.digest != self._opening.table.digest:  # the user has opened another table there
            return Fit(analysis.table.frame, spec)
        formula = Fit(analysis.table.frame, spec).design.formula.text if "." in spec.formula else spec.formula
        label = None if spec.label == self._names else spec.label
        return on_index(self._frame, replace(spec, formula=formula, label=label))

    def close(self) -> None:
        """Stops the server and deletes its files. `.fit` keeps the last model."""
        if self._process.poll() is None:
            with suppress(RegressError):
                _ = self.fit
            self._process.communicate()
            _open.remove(self)

    def __repr__(self) -> str:
        return f"<Regress at {self.url}>"

    def _repr_html_(self) -> str:
        return f'<a href="{html.escape(self.url)}" target="_blank">Open Regress</a>'


def _serve(folder: Path, flags: list[str]) -> None:
    from regress.cli import main

    def end_with_parent() -> None:
        sys.stdin.read()  # ends when the notebook closes the pipe, even by being killed
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
    main([str(folder / PROJECT), "--port", "0", "--data-dir", str(folder), *flags])


if __name__ == "__main__":
    _serve(Path(sys.argv[1]), sys.argv[2:])
