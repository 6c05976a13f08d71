import pytest

from regress.tables.formats import delimited


@pytest.fixture(params=["small", "as if large"])
def either_size(request, monkeypatch):
    """Large files take a faster way through the reader, which must end in the same table."""
    if request.param != "small":
        monkeypatch.setattr(delimited, "LARGE_BYTES", 0)
