"""Reloads and recent work. A reload is a new session at the old address."""

from dataclasses import replace
from functools import partial

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from regress.design.spec import Spec
from regress.examples import open_example
from regress.server import access, address, keeper, settings, stores
from regress.store.query import to_query
from regress.tables import ReadOptions
from regress.ui import identity, keeping
from tests.store.samples import assert_same, noise


@pytest.fixture(autouse=True)
def browser(monkeypatch, tmp_path):
    """A member's browser on a shared server. A test may change its cookies."""
    monkeypatch.setattr(settings, "current", settings.Settings(tmp_path, "https://stats.example.org"))
    cookies = {
        access.VISIT_COOKIE: "v",
        access.OWNER_COOKIE: "o",
        access.cookie_name("member"): access.token(),
    }
    monkeypatch.setattr(type(st.context), "cookies", cookies)
    return cookies


def drop_token(browser):
    del browser[access.cookie_name("member")]


def let_days_pass(monkeypatch, days):
    for store in (stores.links(), stores.visits()):
        monkeypatch.setattr(store, "clock", partial(float, store.clock() + days * 86_400))
        store.sweep()


def recent():
    return [(entry.name, entry.formula) for entry in keeper.recent(identity.owners())]


def script():
    import streamlit as st

    from regress.ui import bookmark, keeping, session

    bookmark.arrive()
    if action := st.session_state.pop("action", None):
        (getattr(session, action[0], None) or getattr(keeping, action[0]))(*action[1:])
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


@pytest.mark.parametrize(("is_guest", "days"), [(False, 30), (True, 1)])
def test_work_is_kept_as_long_as_the_page_says(monkeypatch, browser, is_guest, days):
    if is_guest:
        drop_token(browser)
    tab = Tab().do("adopt", noise(1))
    let_days_pass(monkeypatch, days - 0.01)
    assert len(stores.visits().entries(*identity.work_owners())) == 1
    let_days_pass(monkeypatch, 0.02)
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


def test_each_table_is_listed_once_with_its_latest_model():
    first = Tab().do("adopt", noise(1)).do("adopt", noise(2))
    second = first.reloaded().reloaded()
    second.do("adopt", replace(second.visit.analysis, spec=Spec("x ~ y")))
    assert recent() == [("noise 2.csv", "x ~ y"), ("noise 1.csv", "y ~ x")]
    assert first.reloaded().visit.analysis.spec.formula == "y ~ x"  # each tab comes back to its own


def test_reading_a_file_again_continues_its_work_and_uploading_it_again_does_not():
    def upload(formula, **options):
        table = replace(noise(1).table, source=b"the file", options=ReadOptions(**options))
        return replace(noise(1), table=table, spec=Spec(formula))

    tab = Tab().do("adopt", upload("x ~ y")).do("adopt", upload("x ~ y", decimal=","))
    assert recent() == [("noise 1.csv", "x ~ y")]
    tab.do("adopt", upload("y ~ x"))
    assert recent() == [("noise 1.csv", "y ~ x"), ("noise 1.csv", "x ~ y")]


def test_work_belongs_to_the_browser_and_not_to_the_token(browser):
    tab = Tab().do("adopt", noise(1))
    browser[access.VISIT_COOKIE] = "the next day"
    assert recent() == [("noise 1.csv", "y ~ x")] and tab.reloaded().visit.analysis
    browser[access.OWNER_COOKIE] = "a colleague with the same token"
    assert recent() == [] and tab.reloaded().visit.analysis is None


def test_on_loopback_a_members_work_needs_the_token_and_a_visitors_own_does_not(browser, monkeypatch):
    monkeypatch.setattr(address, "is_shared", lambda: False)
    settings.current.opening = noise(3)
    with_token, member_tab = dict(browser), Tab().do("adopt", noise(1))
    drop_token(browser)
    assert recent() == [] and member_tab.reloaded().visit.analysis is None and Tab().visit.analysis is None
    Tab().do("adopt", noise(2))
    assert recent() == [("noise 2.csv", "y ~ x")]
    browser.update(with_token)
    assert len(recent()) == 2


def test_a_guest_has_reloads_but_no_recent_work(browser):
    drop_token(browser)
    tab = Tab().do("adopt", noise(1))
    assert tab.reloaded().visit.analysis and recent() == []
    browser[access.VISIT_COOKIE] = "the next day"
    assert tab.reloaded().visit.analysis is None


def test_work_that_a_released_version_kept_comes_back():
    (*_, visit_name), slot = identity.work_owners(), "r4nd0m"
    assert visit_name == identity.hashed("v")
    stores.visits().save(noise(1), visit_name, 60, identity.hashed(visit_name, slot, None))
    assert_same(Tab(visit=slot).visit.analysis, noise(1))


def test_deleted_work_is_gone_from_disk_and_no_idle_tab_brings_it_back(tmp_path, monkeypatch):
    idle = Tab().do("adopt", noise(1))
    tab = idle.reloaded().do("exclude", [7])
    tab.do("delete", keeper.recent(identity.owners())[0].work)
    assert tab.visit.analysis is None and tab.visit.past == []
    monkeypatch.setattr(keeping, "RENEW_SECONDS", -1)
    idle.do()
    assert recent() == [] and not list(tmp_path.rglob("*.parquet"))


def test_a_members_work_on_a_link_outlives_its_expiry(monkeypatch):
    tab = Tab(link=stores.links().save(noise(1), "ann", 3600).key).do("exclude", [7])
    let_days_pass(monkeypatch, 1)
    keeper.drop_deleted_links()
    (entry,) = keeper.recent(identity.owners())
    for again in (tab.do(), tab.reloaded(), Tab().do("reopen", entry).reloaded()):
        assert again.visit.analysis.spec.excluded == (7,)


def test_a_members_work_on_a_link_ends_with_its_deletion(tmp_path):
    key = stores.links().save(noise(1), "ann", 3600).key
    tab = Tab(link=key).do("exclude", [7])
    reopened = Tab().do("reopen", keeper.recent(identity.owners())[0]).do("adopt", noise(2))
    stores.links().delete(key, "ann")
    keeper.drop_deleted_links()
    assert recent() == [("noise 2.csv", "y ~ x")] and len(list(tmp_path.rglob("*.parquet"))) == 1
    for visit in (tab.reloaded().visit, tab.do("undo").visit):
        assert visit.analysis is None and "was deleted" in visit.refusal.message
    assert reopened.do("undo").visit.analysis.table.name == "noise 2.csv"


def test_a_guests_work_on_a_link_holds_no_cells_and_ends_with_its_expiry(browser, monkeypatch, tmp_path):
    drop_token(browser)
    tab = Tab(link=stores.links().save(noise(1), "ann", 3600).key).do("exclude", [7])
    assert tab.reloaded().visit.analysis.spec.excluded == (7,)
    assert not list((tmp_path / "visits").rglob("*.parquet"))
    let_days_pass(monkeypatch, 0.5)
    assert tab.reloaded().visit.analysis is None and tab.do().visit.analysis is None
