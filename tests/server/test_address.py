import socket

import ifaddr
import pytest
import streamlit as st

from regress.errors import RegressError
from regress.server import access, address, launch, settings


@pytest.fixture
def listening_on(monkeypatch, tmp_path):
    def configure(host, public_url=None):
        options = {"server.address": host, "server.port": 8501, "server.baseUrlPath": ""}
        monkeypatch.setattr(st, "get_option", options.get)
        monkeypatch.setattr(socket, "gethostname", lambda: "Lab7")
        monkeypatch.setattr(settings, "current", settings.Settings(tmp_path, public_url))

    return configure


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.7", "lab7", "", None])
def test_any_address_but_loopback_needs_the_token(listening_on, host):
    listening_on(host)
    assert not access.is_admitted({})
    assert access.is_admitted({access.cookie_name("member"): access.token()})


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "::1"])
def test_loopback_admits_without_the_token_unless_behind_a_proxy(listening_on, host):
    listening_on(host)
    assert access.is_admitted({}) and not access.is_member({})
    listening_on(host, "https://stats.example.org")
    assert not access.is_admitted({})


def test_a_team_server_answers_to_its_own_names(listening_on):
    listening_on("0.0.0.0")
    assert address.url(for_others=True) == "http://Lab7:8501"
    assert all(map(address.is_our_host, ["lab7:8501", "LAB7.local", "192.0.2.7:8501", "[2001:db8::7]"]))
    assert not any(map(address.is_our_host, ["lab7.other.test", "other.test", ""]))


def test_a_guest_pass_expires_and_cannot_be_extended(listening_on):
    listening_on("0.0.0.0")
    expiry, signature = access.guest_pass(60).split(".")
    assert access.is_invitation(f"{expiry}.{signature}")
    for wrong in (access.guest_pass(-2), f"9{expiry}.{signature}", f"{expiry}.", "é.é", ".", ""):
        assert not access.is_invitation(wrong)


def test_only_loopback_runs_without_a_data_folder(listening_on, tmp_path):
    (tmp_path / "file").touch()
    listening_on("0.0.0.0")
    settings.current.data_dir = tmp_path / "file" / "data"
    with pytest.raises(RegressError, match="Cannot keep the access token"):
        access.token()
    listening_on("127.0.0.1")
    settings.current.data_dir = tmp_path / "file" / "data"
    assert access.is_token(access.token())


def test_a_short_token_is_refused(monkeypatch):
    monkeypatch.setenv("REGRESS_TOKEN", "")
    with pytest.raises(RegressError, match="could be guessed"):
        access.token()


@pytest.mark.parametrize("options", [{"port": 70_000}, {"public_url": "stats.example.org"}])
def test_bad_options_are_refused(options):
    with pytest.raises(RegressError):
        launch.serve(**options)


def test_phones_are_offered_the_addresses_that_a_network_can_reach(listening_on, monkeypatch):
    found = ("127.0.0.1", "172.17.0.1", "169.254.3.4", ("fe80::1", 0, 2), "192.0.2.7")
    card = ifaddr.Adapter("card", "card", [ifaddr.IP(each, 24, "card") for each in found])
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: [card])
    listening_on("0.0.0.0")
    assert address.numeric_urls() == ["http://192.0.2.7:8501", "http://172.17.0.1:8501"]
    listening_on("0.0.0.0", "https://stats.example.org")
    assert address.numeric_urls() == []
