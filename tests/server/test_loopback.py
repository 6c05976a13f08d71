"""Other accounts on the machine reach a default server, but not the file that it was started with."""

import re
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support import EXAMPLES, ROOT
from tooling.visitor import Visitor

# Runs `regress`, and prints the address that it would give to the browser.
WITH_NO_BROWSER = """
import webbrowser
from regress.cli import main
webbrowser.open = lambda url: print(f"opening {url}", flush=True)
main()
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    arguments = [EXAMPLES / "trees.csv", "--port", "0", "--data-dir", tmp_path_factory.mktemp("data")]
    with subprocess.Popen(
        [sys.executable, "-c", WITH_NO_BROWSER, *arguments], cwd=ROOT, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            process.url, process.printed = re.search(r"(http\S+)/\?(\S+)", process.stdout.readline()).groups()
            opened = next(line for line in process.stdout if line.startswith("opening"))
            process.opened = opened.strip().partition("?")[2]
            yield process
        finally:
            process.kill()


def sees_the_file(server, query):
    with closing(Visitor(server.url, "", query)) as visitor:
        assert visitor.query == ""
        return "trees.csv" in visitor.text()


def test_the_printed_link_opens_the_file(server):
    assert sees_the_file(server, server.printed)


def test_the_browsers_link_opens_it_once_and_does_not_hold_the_token(server):
    assert server.printed.partition("=")[2] not in server.opened
    assert sees_the_file(server, server.opened) and not sees_the_file(server, server.opened)


def test_without_the_token_there_are_uploads_examples_and_labs(server):
    with closing(Visitor(server.url)) as visitor:
        assert "trees.csv" not in visitor.text() and "open the link that it printed" in visitor.text()
        visitor.upload("mine.csv", b"y,x\n1,2\n2,5\n4,6\n")
        assert "mine.csv" in visitor.text()
    for page, query, shown in (
        ("model", "example=duncan", "prestige"),
        ("learn", "lab=influence", "nfluence"),
    ):
        with closing(Visitor(server.url, page, query)) as visitor:
            assert shown in visitor.text()


def test_the_server_names_no_module_of_the_pages():
    """import-linter sees import statements only, and the warm-up imports modules by name."""
    sources = (ROOT / "regress" / "server").glob("*.py")
    assert [path.name for path in sources if "regress.ui" in path.read_text(encoding="utf-8")] == []
