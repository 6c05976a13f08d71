"""Two processes behind nginx with deploy/several.conf, on one data folder."""

from contextlib import ExitStack

from playwright.sync_api import expect

from regress.store import Store
from tests.browser.sharing import add_own_work, leave_out_nothing, make_link, own_project, status
from tests.browser.test_serving import download_project, nginx
from tests.support import needs
from tooling.browser import running_server, wait_until_healthy
from tooling.shared_server import free_port

TOKEN = "the-same-for-all-processes"


def process_of(app):
    return next(int(each["value"]) for each in app.context.cookies() if each["name"] == "regress_process")


def move(app, port):
    cookie = {"name": "regress_process", "value": str(port), "domain": "127.0.0.1", "path": "/regress"}
    app.context.add_cookies([cookie | {"secure": True, "httpOnly": True}])


@needs("nginx")
@needs("openssl")
def test_links_work_and_votes_cross_processes_and_outlive_one(visit, tmp_path, monkeypatch):
    port, *upstreams = (free_port() for _ in range(3))
    url, data = f"https://127.0.0.1:{port}/regress", tmp_path / "data"
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "fullchain.pem"))
    monkeypatch.setenv("REGRESS_TOKEN", TOKEN)
    with nginx(tmp_path, port, *upstreams), ExitStack() as stack:

        def start(upstream):
            server = stack.enter_context(running_server(data, "--port", upstream, "--public-url", url))
            wait_until_healthy(f"http://127.0.0.1:{upstream}/regress")
            return server

        servers = {upstream: start(upstream) for upstream in upstreams}
        teacher, student = (visit(url, ignore_https_errors=True) for _ in range(2))
        link = make_link(add_own_work(teacher.open(f"/share?token={TOKEN}"), tmp_path))
        first = process_of(teacher)
        (second,) = set(upstreams) - {first}
        move(student, second)
        student.open(link.removeprefix(url))
        assert status(student) == status(teacher) and process_of(student) == second

        leave_out_nothing(teacher)
        visits, work = Store(data / "visits", 10**9), teacher.page.url.removeprefix(url)
        while visits.load(visits.latest()).spec.excluded:  # it is saved just after the click
            teacher.page.wait_for_timeout(50)
        with teacher.page.expect_websocket():
            servers[first].kill()
        teacher.page.wait_for_selector("[data-test-connection-state=CONNECTED]")
        expect(teacher.page.locator("[data-run]").last).to_have_attribute("data-run", "1")
        assert "31 of 31 rows" in status(teacher) and process_of(teacher) == second
        teacher.shows("Your links")

        start(first)  # the open tab stays where it is, and so must its downloads and uploads
        download_project(teacher)
        teacher.go("Data")
        teacher.upload(own_project(tmp_path))
        assert "30 of 31 rows" in status(teacher)

        move(teacher, first)
        assert "31 of 31 rows" in status(teacher.open(work))
        teacher.open("/lineup?example=trees&present=1").click("Invite")
        student.open("/join/" + teacher.page.locator(".joining b").inner_text())
        grid = student.page.locator("[data-ready] .nsewdrag").filter(visible=True).first
        with student.rerun():
            grid.click(force=True)
        student.click("Vote: ")
        teacher.shows("1 vote")
        assert (process_of(teacher), process_of(student)) == (first, second)
