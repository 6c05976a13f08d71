"""Wherever a Spec was stored, it is migrated by the steps that came after it, and by no others."""

import shutil
from dataclasses import replace

import pytest

from regress.errors import RegressError
from regress.store import Store, project_bytes, read_project, specs
from regress.store.query import from_query, to_query
from tests.store.samples import awkward
from tests.support import DATA

EXAMPLE = replace(awkward(), example="awkward")


def add_migration(monkeypatch):
    def step(fields):
        return fields | {"formula": fields["formula"] + " + migrated"}

    monkeypatch.setattr(specs, "MIGRATIONS", [*specs.MIGRATIONS, step])


def migrations_of(analysis):
    return [spec.formula.count("migrated") for spec in (analysis.spec, *analysis.pinned)]


@pytest.fixture(params=["store", "project", "address"])
def stored(request, tmp_path):
    """Stores the example, and gives a function that opens it."""

    def store():
        if request.param == "store":
            key = Store(tmp_path, 10**6).save(EXAMPLE, "ann", None).key
            return lambda: Store(tmp_path, 10**6).load(key)
        if request.param == "project":
            raw = project_bytes(EXAMPLE)
            return lambda: read_project(raw)
        query = to_query(EXAMPLE)
        return lambda: from_query(query, EXAMPLE)

    return store


def test_only_an_older_spec_is_migrated(stored, monkeypatch):
    older = stored()
    add_migration(monkeypatch)
    assert migrations_of(older()) == [1, 1] and migrations_of(stored()()) == [0, 0]


def test_a_newer_spec_is_refused(stored, monkeypatch):
    add_migration(monkeypatch)
    newer = stored()
    monkeypatch.undo()
    with pytest.raises(RegressError, match="A newer Regress"):
        newer()


def test_a_spec_that_names_no_version_is_of_the_first(monkeypatch, tmp_path):
    add_migration(monkeypatch)
    store = Store(shutil.copytree(DATA / "formats" / "store-1", tmp_path / "links"), 10**6)
    for analysis in (
        store.load("frozen"),
        read_project((DATA / "formats" / "project-1.regress").read_bytes()),
        from_query({"spec": '{"formula":"y ~ x"}', "pinned": '[{"formula":"y ~ 1"}]'}, EXAMPLE),
    ):
        assert migrations_of(analysis) == [1, 1]


def test_the_first_version_keeps_cr1_errors_and_its_reading_of_self_products():
    old = {"formula": "y ~ x + x*x", "cluster": "firm"}
    spec = specs.from_fields(old)
    assert (spec.formula, spec.errors, spec.cluster) == ("y ~ x + x", "HC1", "firm")
    assert specs.from_fields(old | {"version": 2}).errors == "classical"
    assert specs.from_fields({"formula": "y ~ x"}).errors == "classical"


def test_two_groupings_and_the_type_of_weights_are_stored():
    spec = replace(EXAMPLE.spec, cluster=("firm", "year"), weight_type="sampling")
    assert from_query(to_query(replace(EXAMPLE, spec=spec)), EXAMPLE).spec == spec
