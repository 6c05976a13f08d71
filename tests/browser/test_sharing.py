"""Links, project files and reloads, as a user meets them."""

import re

import pandas as pd
from playwright.sync_api import expect

from regress.store import read_project
from tests.browser.sharing import (
    OWN_MODEL,
    add_own_work,
    address,
    delete_link,
    leave_out_nothing,
    make_link,
    own_project,
    status,
)
from tests.support import EXAMPLES
from tooling.browser import running_server


def test_a_link_gives_everyone_a_copy_of_their_own_until_it_is_deleted(visit, tmp_path):
    with running_server(tmp_path) as server:
        sharer = add_own_work(visit(server.url), tmp_path)
        sharer.shows("The link carries the data")
        link = make_link(sharer)
        first, second = (visit(link).open("") for _ in range(2))
        assert status(first) == status(sharer) and OWN_MODEL in status(first)

        leave_out_nothing(first)
        first.reload()
        second.reload()
        assert "31 of 31 rows" in status(first) and "30 of 31 rows" in status(second)
        second.go("Share")
        expect(second.page.get_by_text("Your links")).to_have_count(0)

        delete_link(sharer)
        assert not [*tmp_path.rglob("*.parquet"), *tmp_path.rglob("*.source")]
        first.reload()
        first.shows("This link has expired or was deleted")
        second.click("Download project")
        second.shows("This link has expired or was deleted")
        assert second.page.locator("text=trees.csv").count() == 0


def test_deleting_a_link_takes_the_upload_too_unless_the_sharer_keeps_it(visit, tmp_path):
    folder = tmp_path / "data"
    with running_server(folder) as server:
        app = visit(server.url).open()
        app.upload(EXAMPLES / "trees.csv")
        app.go("Share")
        make_link(app)
        delete_link(app, "Delete link, keep my work")
        app.reload()
        assert "trees.csv" in status(app) and not list(folder.glob("links/files/*"))

        make_link(app)
        delete_link(app)
        app.shows("This work was deleted from the server")
        app.go("Model")
        assert "trees.csv" in status(app)
        assert b"trees" not in b"".join(path.read_bytes() for path in folder.glob("*/*.sqlite3"))
        assert not list(folder.glob("*/files/*"))


def test_forgetting_removes_the_open_work(visit, tmp_path):
    app = add_own_work(visit(), tmp_path)
    address = app.page.url
    app.page.get_by_role("button", name="Forget it now").click()
    app.click("Close and forget")
    app.shows("nothing to share yet")
    app.open(address.removeprefix(app.url)).shows("was deleted")


def test_a_download_straight_after_a_change_has_that_change(visit, tmp_path):
    app = add_own_work(visit(), tmp_path)
    buttons = [
        app.widget("restore-rows").locator("button"),
        app.page.get_by_role("button", name="Download project"),
    ]
    with app.page.expect_download() as download:
        app.page.evaluate(
            "all => all.forEach(one => one.click())", [one.first.element_handle() for one in buttons]
        )
    assert read_project(download.value.path().read_bytes()).spec.excluded == ()


def test_a_double_click_on_share_makes_one_link(visit, tmp_path):
    app = add_own_work(visit(), tmp_path)
    for delay in (0, 60):
        with app.rerun():
            app.widget("share").locator("button").first.dblclick(delay=delay)
    link = make_link(app)
    expect(app.page.get_by_role("button", name="Delete")).to_have_count(1)
    app.choose("link-lifetime", "1 hour")
    assert make_link(app) != link


def test_recent_work_is_there_after_the_browser_was_closed(visit, tmp_path):
    with running_server(tmp_path / "data") as server:
        app = visit(server.url).open(f"/?token={server.token}")
        app.upload(EXAMPLES / "cement.csv")
        app.upload(own_project(tmp_path))  # a project opens on the Data page too
        before = status(app)
        assert OWN_MODEL in before and "30 of 31 rows" in before
        lasting = [cookie for cookie in app.context.cookies() if cookie["expires"] > 0]
        app.page.close()

        colleague = visit(server.url).open(f"/?token={server.token}")
        expect(colleague.widget("recent-work")).to_have_count(0)
        app = visit(server.url, storage_state={"cookies": lasting}).open()
        app.shows("for 30 days after it was last open")
        app.click(re.compile("^Open$"))
        assert status(app) == before

        app.click("Recent")
        app.widget("recent-work").get_by_role("button", name="Delete").last.click()
        app.click("Delete work")
        assert status(app) == before and not list(tmp_path.rglob("*.source"))
        app.open()
        expect(app.widget("recent-work")).to_contain_text("trees.csv")
        expect(app.widget("recent-work")).not_to_contain_text("cement.csv")


def test_a_reload_keeps_each_tabs_work_and_the_address_gives_a_stranger_nothing(visit, tmp_path):
    app = add_own_work(visit(), tmp_path)
    leave_out_nothing(app)
    app.go("Model")
    before = status(app)
    other_tab = app.context.new_page()
    other_tab.goto(f"{app.url}/share?example=cement")
    expect(other_tab.get_by_text("cement.csv").first).to_be_visible()
    app.reload()
    assert status(app) == before and "31 of 31 rows" in before
    stranger = visit(app.page.url).open("")
    stranger.shows("belongs to another browser")
    assert "trees.csv" in before and "diameter" in before
    assert "trees.csv" not in stranger.page.content() and "diameter" not in stranger.page.content()


def test_work_survives_a_restart_of_the_server_with_no_reload(visit, tmp_path):
    with running_server(tmp_path) as server:
        app = add_own_work(visit(server.url), tmp_path)
        server.terminate()
        server.wait(30)
    with running_server(tmp_path, "--port", server.url.rpartition(":")[2]):
        app.page.wait_for_selector('[data-run="1"]', state="attached")
        leave_out_nothing(app)
        assert OWN_MODEL in status(app) and "31 of 31 rows" in status(app)


def test_an_examples_address_holds_its_model(visit):
    app = visit().open('/share?example=trees&spec={"formula":"height ~ volume","excluded":[31]}')
    link = address(app)
    leave_out_nothing(app)
    assert "30 of 31 rows" in status(visit(link).open(""))
    assert "height ~ volume · 31 of 31 rows" in status(visit(app.page.url).open(""))
    with app.rerun():
        app.page.go_back()
    assert "30 of 31 rows" in status(app)


def test_a_project_opens_elsewhere_and_applies_to_next_months_file(visit, tmp_path):
    app = add_own_work(visit(), tmp_path)
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name="Download project").click()
    project = tmp_path / download.value.suggested_filename
    download.value.save_as(project)
    assert project.name == "trees.regress"

    other = visit().open("/share")
    other.upload(project, "project")
    assert status(other) == status(app)

    trees = pd.read_csv(EXAMPLES / "trees.csv")
    trees.drop(columns="diameter").to_csv(tmp_path / "wrong.csv", index=False)
    trees.head(20).to_csv(tmp_path / "june.csv", index=False)
    for name, message in (("wrong", "does not have the columns"), ("june", "No rows are excluded now")):
        assert "trees.csv" in status(other)
        other.page.get_by_role("button", name="Apply to new data").click()
        other.upload(tmp_path / f"{name}.csv", "new-data")
        other.shows(message)
    assert f"june.csv · {OWN_MODEL} · 20 of 20 rows" in status(other)
