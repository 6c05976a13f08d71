"""Where the dashboard is served, and by which names it may be asked for."""

import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

import ifaddr
import streamlit as st

from regress.server import settings


def is_shared() -> bool:
    """Whether people on other machines can reach this server, directly or through a proxy."""
    return settings.current.public_url is not None or not is_loopback(st.get_option("server.address") or "")


def base_path() -> str:
    """The sub-path, such as "/regress", or nothing."""
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


def url(*, for_others: bool = False) -> str:
    """The dashboard's address, with no final slash."""
    if settings.current.public_url:
        return settings.current.public_url
    host = st.get_option("server.address") or "0.0.0.0"
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname() if for_others else "127.0.0.1"
    return _url_at(host)


def numeric_urls() -> list[str]:
    """By each IPv4 address that the machine has on a network, if the server listens on all of them."""
    if settings.current.public_url or (st.get_option("server.address") or "0.0.0.0") != "0.0.0.0":
        return []
    found = [
        ip_address(each.ip) for card in ifaddr.get_adapters() for each in card.ips if isinstance(each.ip, str)
    ]
    usable = [str(each) for each in found if not (each.is_loopback or each.is_link_local)]
    # Containers and virtual machines usually take their addresses from 172.
    return [_url_at(host) for host in sorted(usable, key=lambda host: host.startswith("172."))]


def _url_at(host: str) -> str:
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{st.get_option('server.port')}{base_path()}"


def is_our_host(host_header: str) -> bool:
    """Stops DNS rebinding, in which another site points its own name at this machine."""
    try:
        name = urlsplit(f"//{host_header}").hostname or ""
    except ValueError:
        return False
    if is_loopback(name):
        return True
    if not is_shared():
        return False
    machine = socket.gethostname().lower()
    return _is_numeric(name) or name in (machine, f"{machine}.local", urlsplit(url()).hostname)


def is_our_origin(origin: str, host_header: str) -> bool:
    """The port must match too: another server on the same machine is another site."""
    public = urlsplit(url())
    return origin.lower() in (
        f"http://{host_header}".lower(),
        f"https://{host_header}".lower(),
        f"{public.scheme}://{public.netloc}".lower(),
    )


def _is_numeric(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


def is_loopback(name: str) -> bool:
    return name == "localhost" or (_is_numeric(name) and ip_address(name).is_loopback)
