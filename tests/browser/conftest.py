import pytest

from tooling.browser import Dashboard, chromium, running_server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("store")) as process:
        yield process


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(server, browser):
    """Makes visitors, each with their own browser profile. None may reach outside or hit a script error."""
    visitors = []

    def new_visitor(url=None, **options):
        visitors.append(Dashboard(browser, url or server.url, **options))
        return visitors[-1]

    yield new_visitor
    for visitor in visitors:
        visitor.context.close()
    assert [request for visitor in visitors for request in visitor.outside_requests] == []
    assert [error for visitor in visitors for error in visitor.script_errors] == []


@pytest.fixture
def app(visit):
    return visit()
