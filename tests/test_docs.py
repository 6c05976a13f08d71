"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil

import pytest

from regress.cli import main
from tests.support import EXAMPLES, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```(?:{language})\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def fit_commands(page):
    lines = "".join(blocks(page, "sh|bash|console")).replace("\\\n", " ").splitlines()
    return [line for line in lines if re.match(r"regress fit \w+\.csv", line)]


@pytest.fixture
def beside_the_examples(tmp_path, monkeypatch):
    for path in EXAMPLES.glob("*.csv"):
        shutil.copy(path, tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
@pytest.mark.usefixtures("beside_the_examples")
def test_python_examples(page):
    names = {}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)
    assert "regress" in names


@pytest.mark.parametrize("command", [command for page in PAGES for command in fit_commands(page)])
@pytest.mark.usefixtures("beside_the_examples")
def test_commands(command):
    assert main(shlex.split(command, comments=True)[1:]) == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:|#|/)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
