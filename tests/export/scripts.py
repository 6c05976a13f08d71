"""Writes the scripts of many models, and runs them all in one interpreter."""

import json
import subprocess
import sys

import numpy as np
import pytest

from regress import Fit, export
from tests.support import needs

RUN_PYTHON = """
import json, sys, traceback
answers = {}
for case, path, drawn in json.load(sys.stdin):
    source, names = open(path, encoding="utf-8").read(), {"__file__": path}
    try:
        exec(source if drawn else source.partition("# The four plots")[0], names)
        answers[case] = [list(names["coefficients"].index), names["coefficients"].to_numpy().tolist()]
    except Exception:
        answers[case] = traceback.format_exc()
json.dump(answers, open(sys.argv[1], "w"))
"""
RUN_R = """
answers <- list()
for (job in jsonlite::fromJSON(file("stdin"), simplifyVector = FALSE)) {
  setwd(dirname(job[[2]]))
  lines <- readLines(job[[2]])
  if (!job[[3]]) lines <- head(lines, match("# The four plots", lines, length(lines)))
  answers[[job[[1]]]] <- tryCatch({
    eval(parse(text = lines), names <- new.env())
    list(rownames(names$coefficients), unname(names$coefficients))
  }, error = function(problem) jsonlite::unbox(conditionMessage(problem)))
}
jsonlite::write_json(answers, commandArgs(TRUE)[1], digits = NA, na = "null")
"""
COMMANDS = {"model.py": [sys.executable, "-c", RUN_PYTHON], "model.R": ["Rscript", "-e", RUN_R]}

in_both_languages = pytest.mark.parametrize(
    "name", ["model.py", pytest.param("model.R", marks=needs("Rscript"))], ids=["python", "r"]
)


def write_both(analysis, folder, protect=()):
    fit = Fit(analysis.table.frame, analysis.spec)
    for name in COMMANDS:
        export.write(analysis, fit, "script", folder / name, protect=protect)
    return folder, fit


def run_all(name, written, drawn):
    """By case, the script's names and table, or its error. Those not in `drawn` stop before their plots."""
    jobs = [[case, str(folder / name), case in drawn] for case, (folder, _) in written.items()]
    out = next(iter(written.values()))[0] / "answers.json"
    done = subprocess.run([*COMMANDS[name], out], input=json.dumps(jobs), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(out.read_text(encoding="utf-8"))


def assert_same_table(answer, fit, rtol=1e-6, errors_rtol=1e-8):
    assert not isinstance(answer, str), answer
    theirs, ours = np.array(answer[1], dtype=float), fit.coefficients.iloc[:, :6].to_numpy()
    theirs, ours = (table[~np.isnan(table[:, 0])] for table in (theirs, ours))
    np.testing.assert_allclose(theirs, ours, rtol=rtol, err_msg=str(fit.spec))
    np.testing.assert_allclose(theirs[:, 1], ours[:, 1], rtol=errors_rtol, err_msg=str(fit.spec))
