"""A reload is a new session at the old address."""

from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

from regress.design.spec import Spec
from regress.examples import open_example
from regress.server import keeper, settings, stores
from regress.store.query import to_query
from regress.ui import identity
from tests.store.samples import assert_same, noise


@pytest.fixture(autouse=True)
def browser(monkeypatch, tmp_path):
    monkeypatch.setattr(settings, "current", settings.Settings(tmp_path))
    monkeypatch.setattr(identity, "browser_visit", lambda: "this browser")


def script():
    import streamlit as st

    from regress.ui import bookmark, session

    bookmark.arrive()
    if action := st.session_state.pop("action", None):
        getattr(session, action[0])(*action[1:])
    bookmark.update()


class Tab:
    def __init__(self, **query):
        self.test = AppTest.from_function(script, default_timeout=60)
        self.test.query_params.update(query)
        self.do()

    def do(self, *action):
        self.test.session_state["action"] = action
        assert not self.test.run().exception
        keeper.flush()
        self.visit = self.test.session_state["visit"]
        return self

    def reloaded(self):
        return Tab(**self.test.query_params)


def test_work_comes_back_with_its_pinned_models_and_file():
    analysis = replace(noise(1), pinned=(Spec("y ~ 1"),))
    analysis = replace(analysis, table=replace(analysis.table, source=b"the file"))
    back = Tab().do("adopt", analysis).reloaded().reloaded().visit.analysis
    assert_same(back, analysis)
    assert back.table.source == b"the file"


def test_kept_work_expires(monkeypatch):
    tab = Tab().do("adopt", noise(1))
    later = stores.visits().clock() + keeper.KEPT_HOURS * 3600
    monkeypatch.setattr(stores.visits(), "clock", lambda: later)
    visit = tab.reloaded().visit
    assert visit.analysis is None and "expired" in visit.refusal.message


def test_the_visitor_is_told_when_work_cannot_be_kept(monkeypatch):
    monkeypatch.setattr(stores.visits(), "quota", 10)
    tab = Tab().do("adopt", noise(1)).do()
    assert "A reload would lose this work" in tab.test.toast[0].value
    assert tab.visit.analysis is not None


def test_examples_and_untouched_links_write_nothing(tmp_path):
    changed = replace(open_example("trees"), spec=Spec("height ~ volume"), pinned=(Spec("height ~ 1"),))
    assert Tab(example="trees").do("adopt", changed).reloaded().visit.analysis == changed
    assert_same(Tab(link=stores.links().save(noise(1), "ann", None).key).reloaded().visit.analysis, noise(1))
    assert not (tmp_path / "visits").exists()


def test_changes_to_a_links_copy_are_kept_without_its_data(tmp_path):
    tab = Tab(link=stores.links().save(noise(1), "ann", None).key).do("exclude", [7])
    assert tab.reloaded().visit.analysis.spec.excluded == (7,)
    assert not list((tmp_path / "visits").rglob("*.parquet"))


def test_a_reload_prefers_the_work_to_the_servers_own_file():
    settings.current.opening = noise(2)
    assert Tab().visit.analysis is settings.current.opening
    assert Tab().do("exclude", [7]).reloaded().visit.analysis.spec.excluded == (7,)


@pytest.mark.parametrize("own", [noise(1), open_example("trees")], ids=["an upload", "an example"])
def test_own_work_waits_through_labs_and_reloads(own):
    tab = Tab().do("adopt", own).do("borrow", noise(2)).reloaded().do("borrow", noise(3)).reloaded()
    assert_same(tab.visit.analysis, noise(3))
    assert_same(tab.do("give_back").visit.analysis, own)
    assert tab.visit.set_aside is None


def test_a_broken_address_is_explained_and_other_parameters_stay():
    tab = Tab(**to_query(open_example("trees")) | {"spec": "{", "lab": "leverage"})
    assert "cut short" in tab.visit.refusal.message
    assert list(tab.test.query_params) == ["lab"]
