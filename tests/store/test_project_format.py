"""The frozen sample stands for what users have on disk. A new format gets a new sample beside it."""

import io
import json
import zipfile

import pytest

from regress.errors import RegressError
from regress.store import read_project
from regress.store.project import FORMAT
from tests.store.samples import assert_same, awkward
from tests.support import DATA


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_each_format_opens(format):
    assert_same(read_project((DATA / "formats" / f"project-{format}.regress").read_bytes()), awkward())


def test_a_newer_format_is_refused_whatever_it_holds():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("project.json", json.dumps({"format": FORMAT + 1, "something": "new"}))
    with pytest.raises(RegressError, match=r"A newer Regress .* Update Regress"):
        read_project(buffer.getvalue())
