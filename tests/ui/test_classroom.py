from dataclasses import replace

from regress.examples import open_example
from tests.support import app_test, click, faultless


def opened(page, example="duncan", /, **query):
    test = app_test("data", open_example(example)).switch_page(f"pages/{page}.py")
    test.query_params.update(query)
    return faultless(test.run())


def words(test):
    return " ".join(node.value for node in (*test.markdown, *test.success, *test.info))


def test_plots_first_keeps_the_findings_from_both_pages_until_a_guess():
    test = opened("model", **{"plots-first": "1"})
    assert "pull the fit" not in words(test) and "wait for your guess" in words(test)
    test.query_params.clear()
    faultless(test.switch_page("pages/diagnostics.py").run())
    assert not test.expander and test.button(key="commit-guess").disabled
    test.radio[0].set_value("influence").run()
    assert "The findings agree" in words(click(test, "Commit to this guess")) and test.expander
    assert "pull the fit" in words(faultless(test.switch_page("pages/model.py").run()))


def test_other_plots_need_another_guess_but_other_errors_do_not():
    test = opened("diagnostics", **{"plots-first": "1"})
    test.radio[0].set_value("none").run()
    assert "The findings differ" in words(click(test, "Commit to this guess"))
    visit = test.session_state["visit"]
    for change, asks in (({"errors": "HC3"}, False), ({"excluded": (6,)}, True)):
        visit.analysis = replace(visit.analysis, spec=replace(visit.analysis.spec, **change))
        assert bool(faultless(test.run()).expander) != asks


def test_a_lineup_replays_from_its_address_and_tells_nothing_until_it_is_revealed():
    def grid(test):
        return test.get_by_key("lineup").proto.bytes

    test = opened("lineup", "trees")
    first = grid(test)
    assert b"real data" not in first and first == grid(opened("lineup", "trees", **test.query_params))
    assert b"real data" in grid(click(test, "Reveal"))
    assert b"real data" not in grid(click(test, "New lineup")) and grid(test) != first


def test_a_link_can_open_on_plots_first_or_on_a_lineup():
    test = opened("share")
    for choice, ending in (("Diagnostics, plots first", "&plots-first=1"), ("Lineup", "&kind=fitted&seed=")):
        assert ending in faultless(test.selectbox(key="link-page").select(choice).run()).code[0].value


def test_on_loopback_the_invitation_says_how_to_open_the_server(monkeypatch):
    monkeypatch.setattr("regress.server.address.is_shared", lambda: False)
    assert "--host 0.0.0.0" in words(click(opened("model", present="1"), "Invite"))
