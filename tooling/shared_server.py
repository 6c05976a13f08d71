"""A shared server that stays on loopback: --public-url makes it one, as --host 0.0.0.0 would."""

import socket
from contextlib import contextmanager

from tooling.browser import running_server


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def shared_server(data_dir, *arguments, **options):
    port = free_port()
    address = ("--port", port, "--public-url", f"http://127.0.0.1:{port}/team")
    with running_server(data_dir, *arguments, *address, **options) as server:
        yield server
