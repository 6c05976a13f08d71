"""Without the token or a live link, nobody reaches a page, an upload or a download."""

import os
import time
from contextlib import closing

import httpx
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from regress.server import internals
from regress.server.gate import RECHECK_SECONDS
from regress.store import Store
from tests.store.samples import noise
from tests.support import EXAMPLES
from tooling.shared_server import shared_server
from tooling.visitor import Visitor

ROUTES = ("", "model", "vendor/plotly.min.js", "media/a.csv", "_stcore/upload_file/a/b", "_stcore/metrics")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    with shared_server(folder, EXAMPLES / "trees.csv") as process:
        process.folder, process.links = folder, Store(folder / "links", 10**7)
        yield process


@pytest.fixture
def http():
    with httpx.Client(trust_env=False, timeout=60) as client:
        yield client


@pytest.mark.parametrize(
    "query", ["", "?token=", "?token=wrong", "?link=", "?link=wrong", "?guest=9.9", "?example=duncan"]
)
def test_a_stranger_reaches_nothing(server, http, query):
    for route in ROUTES:
        for method in ("GET", "PUT"):
            assert http.request(method, f"{server.url}/{route}{query}").status_code == 403
    with (
        pytest.raises(InvalidStatus, match="403"),
        connect(f"ws{server.url[4:]}/_stcore/stream{query}", proxy=None),
    ):
        pass


def test_the_health_address_is_open(server, http):
    assert http.get(f"{server.url}/_stcore/health").text == "ok"


def test_the_token_leaves_the_address_for_a_cookie(server, http):
    answer = http.get(f"{server.url}/model?token={server.token}&example=duncan")
    assert answer.headers["Location"] == "/team/model?example=duncan"
    assert "HttpOnly; Max-Age=2592000; Path=/team; SameSite=lax" in answer.headers["Set-Cookie"]
    assert http.get(f"{server.url}/model").status_code == 200


def test_the_token_is_kept_privately_for_the_next_start(server):
    path = server.folder / "token"
    assert path.read_text() == server.token and len(server.token) >= 32
    assert os.name != "posix" or path.stat().st_mode & 0o077 == 0


def test_a_token_from_the_environment_is_never_printed(tmp_path, http, capfd):
    token = "chosen-by-the-administrator"
    with shared_server(tmp_path, env={"REGRESS_TOKEN": token}) as server:
        Visitor(server.url, "share", f"token={token}").close()
        server.terminate()
        assert token not in server.welcome + server.stdout.read() + capfd.readouterr().err


def test_a_member_gets_the_servers_own_file_and_a_guest_does_not(server):
    with closing(Visitor(server.url, "share", f"token={server.token}")) as member:
        assert "trees.csv" in member.text()
    with closing(Visitor(server.url, "share", f"link={server.links.save(noise(1), '', None).key}")) as guest:
        assert "noise 1.csv" in guest.text()
        assert "Share" not in [button.label for button in guest.all("button")]
    with closing(Visitor(server.url, "share", http=guest.http)) as second_tab:
        assert "nothing to share yet" in second_tab.text()


def test_an_examples_link_admits_a_guest_and_saves_nothing(server):
    before = sorted(server.folder.rglob("*"))
    with closing(Visitor(server.url, "share", f"token={server.token}&example=cement")) as member:
        query = member.all("code")[0].code_text.partition("?")[2]
    assert server.token not in query
    with closing(Visitor(server.url, "share", query)) as guest:
        assert "heat ~" in guest.text() and "You came in by a shared link" in guest.text()
    assert sorted(server.folder.rglob("*")) == before


def test_deleting_a_link_shuts_its_guests_out_even_of_an_open_page(server):
    key = server.links.save(noise(2), "ann", None).key
    with closing(Visitor(server.url, "share", f"link={key}")) as guest:
        server.links.delete(key, "ann")
        assert guest.http.get(f"{server.url}/media/a.csv").status_code == 403
        assert "expired or was deleted" in guest.http.get(f"{server.url}/?link={key}").text
        deadline = time.monotonic() + RECHECK_SECONDS + 30
        with pytest.raises(ConnectionClosed):
            while time.monotonic() < deadline:
                guest.run()


def test_a_guest_with_a_pass_as_well_loses_a_deleted_links_table(server):
    key = server.links.save(noise(4), "ann", None).key
    with closing(Visitor(server.url, "share", f"token={server.token}&example=cement")) as member:
        invitation = member.all("code")[0].code_text.partition("?")[2]
    with closing(Visitor(server.url, "share", f"link={key}")) as guest:
        guest.http.get(f"{server.url}/?{invitation}")  # in another tab
        guest.reconnect()
        assert "noise 4.csv" in guest.text()
        server.links.delete(key, "ann")
        guest.click("Download project")
        assert "expired or was deleted" in guest.text()
        assert "noise 4.csv" not in guest.text() and not guest.all("download_button")


def test_an_expired_link_admits_nobody(server, http):
    assert http.get(f"{server.url}/?link={server.links.save(noise(3), '', -1).key}").status_code == 403


def test_scripts_are_compressed_for_those_admitted_and_unpack_to_the_same(server, http):
    names = [*internals.frontend_modules(["DataFrame"]), "vendor/plotly.min.js"]
    assert [http.get(f"{server.url}/{name}").status_code for name in names] == [403, 403]
    http.get(f"{server.url}/?token={server.token}")
    for name in names:
        packed, plain = (
            http.get(f"{server.url}/{name}", headers={"Accept-Encoding": way}) for way in ("gzip", "identity")
        )
        assert packed.content == plain.content and "javascript" in packed.headers["Content-Type"]
        assert packed.num_bytes_downloaded < plain.num_bytes_downloaded / 2
