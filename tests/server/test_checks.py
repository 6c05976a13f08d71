"""Sign-in is on exactly when its owner set it up for this server. In doubt, the server does not start."""

import subprocess
import sys

import pytest
import streamlit as st

from regress.errors import RegressError
from regress.server import settings
from regress.server.checks import wants_sign_in
from tests.support import ROOT
from tooling.shared_server import shared_server
from tooling.visitor import Visitor

URL = "https://stats.example.org/regress"
GOOD = f"""[auth]
redirect_uri = "{URL}/oauth2callback"
cookie_secret = "a long random text"
client_id = "regress"
client_secret = "hush"
server_metadata_url = "http://127.0.0.1:1/.well-known/openid-configuration"
"""


@pytest.fixture
def secrets(tmp_path, monkeypatch):
    path = tmp_path / ".streamlit" / "secrets.toml"
    path.parent.mkdir()
    path_options = {"secrets.files": [str(path)], "server.baseUrlPath": ""}
    options = {"server.address": "127.0.0.1", "server.port": 8501, **path_options}
    monkeypatch.setattr(st, "get_option", options.get)
    monkeypatch.setattr(settings, "current", settings.Settings(tmp_path, URL))
    return path


def test_sign_in_is_on_only_with_a_section_for_it(secrets):
    assert not wants_sign_in()
    secrets.write_text('[database]\npassword = "hush"')
    assert not wants_sign_in()
    secrets.write_text(GOOD)
    assert wants_sign_in()


@pytest.mark.parametrize(
    ("typo", "reason"),
    [
        (('"hush"', '"hush'), "line 5"),
        (("[auth]", "[auht]"), "not under the heading"),
        (("[auth]", ""), "not under the heading"),
        (("client_secret", "client_secrte"), "lacks client_secret"),
        (("stats.example", "stat.example"), "is not this server's"),
        (("oauth2callback", "oauthcallback"), "is not this server's"),
    ],
)
def test_a_typo_is_refused_without_quoting_a_secret(secrets, typo, reason):
    secrets.write_text(GOOD.replace(*typo))
    with pytest.raises(RegressError, match=reason) as refusal:
        wants_sign_in()
    assert "hush" not in str(refusal.value)


@pytest.mark.parametrize(
    "make",
    [
        lambda path: path.mkdir(),
        lambda path: path.symlink_to(path.with_name("moved")),
        lambda path: path.write_text(GOOD, encoding="utf-16"),
    ],
    ids=["a folder", "a broken link", "UTF-16"],
)
def test_an_unreadable_file_is_refused(secrets, make):
    make(secrets)
    with pytest.raises(RegressError, match="Cannot read"):
        wants_sign_in()


def test_another_apps_section_in_the_working_folder_never_switches_it_on(secrets, monkeypatch):
    secrets.write_text(GOOD.replace(URL, "http://localhost:8501"))
    settings.current.public_url = None
    assert not wants_sign_in()
    monkeypatch.setattr("regress.server.address.is_shared", lambda: True)
    with pytest.raises(RegressError, match="another app's"):
        wants_sign_in()
    secrets.write_text(GOOD.replace(URL, "http://192.0.2.7:8501"))
    assert wants_sign_in()


def test_another_apps_section_in_the_home_folder_is_ignored(secrets, tmp_path):
    secrets.write_text(GOOD)
    (away := tmp_path / "away").mkdir()
    with shared_server(tmp_path / "data", cwd=away, env={"HOME": str(tmp_path)}) as server:
        visitor = Visitor(server.url, "", f"token={server.token}")
        assert "Start with a table" in visitor.text()
        visitor.close()


@pytest.mark.parametrize(
    "command",
    [
        ("regress", "--no-browser", "--port", "0"),
        ("streamlit", "run", str(ROOT / "app.py"), "--server.headless=true", "--server.port=0"),
    ],
    ids=["regress", "streamlit run"],
)
def test_the_server_refuses_to_start_in_plain_words(secrets, tmp_path, command):
    secrets.write_text(GOOD.replace('"hush"', '"hush'))
    ended = subprocess.run(
        [sys.executable, "-m", *command], cwd=tmp_path, capture_output=True, text=True, timeout=120
    )
    assert ended.returncode != 0 and "running at" not in ended.stdout
    assert "secrets.toml" in ended.stderr and "line 5" in ended.stderr and "Traceback" not in ended.stderr
