"""A default server, started either way, is for this machine's own browser alone."""

import subprocess
import sys

import httpx
import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support import ROOT
from tooling.visitor import Visitor

COMMANDS = {
    "regress": ("regress", "--no-browser", "--port", "0"),
    "streamlit run": ("streamlit", "run", str(ROOT / "app.py"), "--server.headless=true", "--server.port=0"),
}
ROUTES = ("", "model", "_stcore/health", "vendor/plotly.min.js", "media/a.csv", "_stcore/upload_file/a/b")


@pytest.fixture(scope="module", params=COMMANDS)
def server(request, tmp_path_factory):
    command = [sys.executable, "-m", *COMMANDS[request.param]]
    with subprocess.Popen(
        command, cwd=tmp_path_factory.mktemp("away"), stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            process.url = (
                next(line for line in process.stdout if "running at" in line).split()[-1].partition("/?")[0]
            )
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def http():
    with httpx.Client(trust_env=False, timeout=60) as client:
        yield client


def test_it_listens_on_loopback_only(server):
    sockets = psutil.Process(server.pid).net_connections()
    assert {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"} == {"127.0.0.1"}


def test_a_deep_link_opens_with_no_token(server):
    visitor = Visitor(server.url, "share", "example=duncan")
    assert "prestige ~ income + education" in visitor.text()
    visitor.close()


@pytest.mark.parametrize("host", ["other.test", "localhost.other.test", "127.0.0.1.other.test", "[", ""])
def test_a_foreign_host_is_refused_on_every_route(server, http, host):
    for route in ROUTES:
        assert http.get(f"{server.url}/{route}", headers={"Host": host}).status_code == 403


@pytest.mark.parametrize("origin", ["http://other.test", "http://127.0.0.1:1", "http://localhost", "null"])
def test_a_foreign_origin_is_refused_on_every_route_and_the_socket(server, http, origin):
    for route in ROUTES:
        assert http.get(f"{server.url}/{route}", headers={"Origin": origin}).status_code == 403
    with (
        pytest.raises(InvalidStatus, match="403"),
        connect(f"ws{server.url[4:]}/_stcore/stream", origin=origin, proxy=None),
    ):
        pass


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost", "[::1]"])
def test_its_own_names_are_answered(server, http, name):
    host = f"{name}:{httpx.URL(server.url).port}"
    page = http.get(server.url, headers={"Host": host, "Origin": f"http://{host}"})
    assert page.status_code == 200
    assert page.headers["Content-Security-Policy"].startswith("default-src 'self'")
    assert page.headers["Referrer-Policy"] == "no-referrer"


def test_plotly_is_served_and_can_be_cached(server, http):
    script = http.get(f"{server.url}/vendor/plotly.min.js")
    assert "plotly.js" in script.text[:100] and "max-age" in script.headers["Cache-Control"]
    assert http.get(script.url, headers={"If-None-Match": script.headers["ETag"]}).status_code == 304
