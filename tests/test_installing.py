"""A wheel and a git URL each give a Regress that works away from the checkout."""

import json
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from contextlib import closing
from pathlib import Path

import pytest

from tests.support import EXAMPLES, ROOT, needs
from tooling.browser import running_server
from tooling.visitor import Visitor

# Offline and quick: the dependencies are borrowed from the environment that runs the tests.
OFFLINE = ("--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir")


def run(*command, cwd):
    return subprocess.run(list(map(str, command)), cwd=cwd, check=True, stdout=subprocess.PIPE).stdout


def wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, ROOT, cwd=folder)
    return next(folder.glob("*.whl"))


def git_url(folder):
    unwanted = shutil.ignore_patterns(".git", ".venv", ".*_cache", "__pycache__", "tests", "docs")
    clone = shutil.copytree(ROOT, folder / "clone", ignore=unwanted)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false")
    for words in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "All"]):
        run("git", *words, cwd=clone)
    return f"git+{clone.as_uri()}"


@pytest.mark.parametrize("source", [wheel, pytest.param(git_url, marks=needs("git"))])
def test_an_installed_regress_fits_and_serves(source, tmp_path):
    venv.create(tmp_path / "env", symlinks=os.name == "posix")
    paths = sysconfig.get_paths("venv", {"base": tmp_path / "env", "platbase": tmp_path / "env"})
    Path(paths["purelib"], "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    python = shutil.which("python", path=paths["scripts"])
    run(python, "-m", "pip", "install", "--ignore-installed", *OFFLINE, source(tmp_path), cwd=tmp_path)
    where = run(python, "-c", "import regress; print(regress.__file__)", cwd=tmp_path)
    assert Path(where.decode().strip()).is_relative_to(tmp_path / "env")

    regress = shutil.which("regress", path=paths["scripts"])
    printed = run(
        regress, "fit", EXAMPLES / "duncan.csv", "prestige ~ income + education", "--json", cwd=tmp_path
    )
    assert "0.5987328" in json.dumps(json.loads(printed))  # R's slope of income

    with running_server(tmp_path / "data", command=[regress], cwd=tmp_path) as server:
        for page in ("", "model", "diagnostics", "robustness", "compare", "predict", "learn", "share"):
            with closing(Visitor(server.url, page, "example=duncan")) as visitor:
                assert "data-run" in visitor.text() and "a fault of its own" not in visitor.text()
                assert not visitor.config.gather_usage_stats  # so the bundled settings were found
