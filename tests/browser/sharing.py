"""Steps that the tests of links, proxies and sign-in share."""

from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.store import project_bytes
from regress.tables import read_table
from tests.support import EXAMPLES

OWN_MODEL = "volume ~ log(diameter)"


def own_project(folder):
    analysis = Analysis(read_table(EXAMPLES / "trees.csv"), Spec(OWN_MODEL, excluded=(31,)))
    (folder / "own.regress").write_bytes(project_bytes(analysis))
    return folder / "own.regress"


def add_own_work(app, folder):
    """On the Share page, with an uploaded table, a model and one excluded row."""
    app.open("/share").upload(own_project(folder), "project")
    return app


def leave_out_nothing(app):
    with app.rerun():
        app.widget("restore-rows").locator("button").first.click()


def status(app):
    return app.widget("status").get_by_test_id("stMarkdown").first.inner_text()


def address(app):
    return app.widget("address").locator("code").inner_text()


def make_link(app):
    with app.rerun():
        app.widget("share").locator("button").first.click()
    return address(app)


def delete_link(app, choice="Delete link and data"):
    app.page.get_by_role("button", name="Delete").click()
    app.click(choice)
