"""The recipes of docs/serving.md, against a real nginx and a local identity provider."""

import hashlib
import re
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.server.gate import RECHECK_SECONDS
from regress.store import project_bytes, read_project
from regress.tables import Table
from tests.browser.sharing import OWN_MODEL, add_own_work, delete_link, make_link, status
from tests.server.mock_provider import provider
from tests.support import ROOT, needs
from tooling.browser import running_server
from tooling.shared_server import free_port, shared_server

# Runs `regress`, and notes and stops any attempt to reach, or look up, another machine.
WATCHED = """
import sys
def watch(event, details):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        target = details[0] if "get" in event else details[1][0]
        if target not in ("127.0.0.1", "::1", "localhost"):
            print("OUTSIDE", event, target, file=sys.stderr, flush=True)
            raise OSError("stopped by the test")
sys.addaudithook(watch)
from regress.cli import main
main()
"""


def recipe(language, **replacements):
    text = re.search(
        rf"```{language}\n(.*?)```", (ROOT / "docs/serving.md").read_text(encoding="utf-8"), re.S
    )[1]
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, str(new))
    return text


@contextmanager
def nginx(folder, port, *upstreams):
    certify = (
        "req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem -subj /CN=test -addext"
    )
    subprocess.run(
        ["openssl", *certify.split(), "subjectAltName=IP:127.0.0.1"],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    site = (ROOT / "deploy/several.conf").read_text() if len(upstreams) > 1 else recipe("nginx")
    ours = {"/etc/ssl/regress": folder, "/var/log/nginx": folder, "listen 443": f"listen 127.0.0.1:{port}"}
    ours |= {str(8501 + place): upstream for place, upstream in enumerate(upstreams)}
    site = re.sub("|".join(ours), lambda found: str(ours[found[0]]), site)
    drafts = " ".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    settings = (
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {drafts}\n{site} }}"
    )
    (folder / "nginx.conf").write_text(settings)
    with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            yield
        finally:
            process.kill()


def download_project(app):
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name="Download project").click()
    assert read_project(download.value.path().read_bytes()).spec.formula == OWN_MODEL
    return download.value.url


def test_neither_the_server_nor_a_page_contacts_anything_outside(visit, tmp_path, capfd):
    with running_server(tmp_path, command=(sys.executable, "-c", WATCHED)) as server:
        app, complaints = visit(server.url), []
        app.page.on(
            "console", lambda line: "Content Security Policy" in line.text and complaints.append(line.text)
        )
        app.open("/?example=duncan")
        for page in ("Model", "Diagnostics", "Compare", "Predict", "Learn", "Share"):
            app.go(page)
    assert complaints == [] and app.outside_requests == []
    assert "OUTSIDE" not in capfd.readouterr().err


@needs("nginx")
@needs("openssl")
def test_behind_nginx_with_tls_under_a_sub_path(visit, tmp_path, monkeypatch, capfd):
    port, upstream = free_port(), free_port()
    url = f"https://127.0.0.1:{port}/regress"
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "fullchain.pem"))
    with (
        nginx(tmp_path, port, upstream),
        running_server(tmp_path / "data", "--port", upstream, "--public-url", url) as server,
    ):
        token = server.token
        sharer, guest = (visit(url, ignore_https_errors=True) for _ in range(2))
        assert (
            sharer.page.goto(f'{url}/model?example=trees&spec={{"formula":"height ~ volume"}}').status == 403
        )
        sharer.page.get_by_label("Access token").fill("mistyped")
        sharer.page.get_by_role("button", name="Open").click()
        sharer.shows("That is not this server's access token")
        sharer.page.get_by_label("Access token").fill(f"{token} ")
        sharer.page.get_by_role("button", name="Open").click()
        sharer.page.wait_for_selector("[data-run]", state="attached")
        assert token not in sharer.page.url and "/model" in sharer.page.url
        assert "height ~ volume" in status(sharer)

        download = download_project(add_own_work(sharer, tmp_path))
        assert guest.context.request.get(download).status == 403
        link = make_link(sharer)
        guest.open(link.removeprefix(url)).go("Diagnostics")
        assert status(guest) == status(sharer)
        assert guest.page.evaluate(
            "fetch('vendor/plotly.min.js').then(answer => answer.url + answer.status)"
        ) == (f"{url}/vendor/plotly.min.js200")
    logs = "".join(path.read_text() for path in tmp_path.glob("*.log")) + capfd.readouterr().err
    assert "/regress/model" in logs and token not in logs and link.partition("=")[2] not in logs


def test_sign_in_comes_on_top_of_the_link(visit, tmp_path):
    port = free_port()
    url = f"http://127.0.0.1:{port}/regress"
    with provider() as identities:
        set_up_sign_in(tmp_path, url, identities)
        with running_server(tmp_path / "data", "--port", port, "--public-url", url, cwd=tmp_path) as server:
            token = server.token
            ann, bob, ann_at_home = (visit(url) for _ in range(3))
            for browser in (ann, ann_at_home):
                browser.page.goto(f"{url}/?token={token}")
                sign_in(browser)
            link, download = make_link(add_own_work(ann, tmp_path)), download_project(ann)
            ann_at_home.open("/share").shows("Your links")
            ann_at_home.open().shows("for your account alone")

            identities.account = "bob"
            bob.page.goto(link)
            bob.shows("Sign in to use Regress")
            assert "volume" not in bob.page.content()
            assert bob.context.request.get(download).status == 403
            sign_in(bob)
            assert status(bob) == status(ann)
            bob.go("Share")
            bob.shows("Signed in as bob")
            expect(bob.page.get_by_text("Your links")).to_have_count(0)
            bob.page.get_by_role("button", name="Sign out").click()
            bob.shows("Sign in to use Regress")


@needs("nginx")
@needs("openssl")
def test_nginx_passes_the_large_cookies_of_an_account_in_many_groups(visit, tmp_path, monkeypatch):
    port, upstream = free_port(), free_port()
    url = f"https://127.0.0.1:{port}/regress"
    with provider() as identities, nginx(tmp_path, port, upstream):
        identities.groups = [hashlib.md5(bytes([number])).hexdigest() for number in range(45)]
        set_up_sign_in(tmp_path, url, identities)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "fullchain.pem"))
        with running_server(
            tmp_path / "data", "--port", upstream, "--public-url", url, cwd=tmp_path
        ) as server:
            app = visit(url, ignore_https_errors=True)
            app.page.goto(f"{url}/share?token={server.token}&example=trees")
            sign_in(app)
            app.shows("Signed in as ann")
            size = sum(len(cookie["value"]) for cookie in app.context.cookies())
            assert size > 4096  # the most that nginx takes in an answer's headers by default


def set_up_sign_in(folder, url, identities):
    (folder / ".streamlit").mkdir()
    addresses = {"https://stats.example.org/regress": url, "https://login.example.org": identities.url}
    (folder / ".streamlit/secrets.toml").write_text(recipe("toml", **addresses))


def test_a_guest_whose_link_is_deleted_is_told_so(visit, tmp_path):
    with shared_server(tmp_path) as server:
        sharer = add_own_work(visit(server.url).open(f"/?token={server.token}"), tmp_path)
        guest = visit(make_link(sharer)).open("")
        delete_link(sharer)
        guest.page.wait_for_timeout(1000 * RECHECK_SECONDS)  # or the page, not the gate, would answer
        guest.page.get_by_test_id("stTopNavLink").filter(has_text="Share", visible=True).first.click()
        expect(guest.page.get_by_label("Access token")).to_be_visible()
        guest.shows("This link has expired or was deleted")


def sign_in(app):
    app.page.get_by_role("button", name="Sign in").click()
    app.page.wait_for_selector("[data-run]", state="attached")


def test_an_idle_tab_on_a_large_table_pauses_and_carries_on(visit, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(10_000, 100))).add_prefix("x")
    analysis = Analysis(Table(frame.set_axis(pd.RangeIndex(1, 10_001))), Spec("x0 ~ x1", excluded=(1,)))
    (project := tmp_path / "large.regress").write_bytes(project_bytes(analysis))
    with shared_server(tmp_path, env={"REGRESS_MAX_IDLE_SECONDS": "3"}) as server:
        app = visit(server.url).open(f"/share?token={server.token}")
        app.widget("project").locator("input[type=file]").set_input_files(project)
        app.page.get_by_role("button", name="Carry on").click()
        app.shows("9,999 of 10,000 rows in use")
