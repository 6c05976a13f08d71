"""Both commands take a project where they take a table."""

import json
from contextlib import closing
from dataclasses import replace

import pytest

from regress.cli import main
from regress.design.spec import Spec
from regress.examples import open_example
from regress.store import project_bytes
from tooling.browser import running_server
from tooling.visitor import Visitor

SPEC = Spec("prestige ~ income + education", errors="HC3", excluded=(6, 16))


def save(path, spec=SPEC):
    path.write_bytes(project_bytes(replace(open_example("duncan"), spec=spec)))
    return str(path)


@pytest.mark.parametrize("name", ["duncan.regress", "renamed by a mail program.zip"])
def test_fit_needs_no_formula(tmp_path, capsys, name):
    assert main(["fit", save(tmp_path / name), "--json"]) == 0
    printed = capsys.readouterr().out
    assert "0.86739" in printed  # R's slope of income without the minister and the conductor
    assert json.loads(printed)["spec"]["errors"] == "HC3"


def test_a_formula_and_options_change_only_what_they_name(tmp_path, capsys):
    assert main(["fit", save(tmp_path / "a.regress"), "--exclude", "9", "prestige ~ income", "--json"]) == 0
    spec = json.loads(capsys.readouterr().out)["spec"]
    assert (spec["formula"], spec["errors"], spec["excluded"]) == ("prestige ~ income", "HC3", [6, 9, 16])


def test_what_cannot_be_done_is_explained(tmp_path, capsys):
    (tmp_path / "cut.regress").write_bytes(b"PK")
    for words, reason in (
        ([save(tmp_path / "a.regress"), "--decimal", ","], "Leave out --decimal"),
        ([save(tmp_path / "b.regress", Spec())], "no model yet"),
        ([str(tmp_path / "cut.regress")], "damaged"),
        ([str(tmp_path / "absent.regress")], "absent.regress"),
    ):
        assert main(["fit", *words]) == 1 and reason in capsys.readouterr().err


def test_the_dashboard_opens_on_it(tmp_path):
    with (
        running_server(tmp_path / "data", save(tmp_path / "a.regress")) as server,
        closing(Visitor(server.url, "", f"token={server.token}")) as visitor,
    ):
        assert "43 of 45 rows" in visitor.text()
