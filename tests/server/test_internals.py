from streamlit.runtime import memory_media_file_storage
from streamlit.runtime.media_file_storage import MediaFileKind

from regress.server import internals


def test_large_downloads_that_differ_in_one_byte_are_kept_apart(monkeypatch):
    monkeypatch.setattr(memory_media_file_storage, "_calculate_file_id", None)  # to be put back afterwards
    internals.name_downloads_safely()
    storage = memory_media_file_storage.MemoryMediaFileStorage("/media")
    tables = [b"0" * 300_000 + cell + b"0" * 2_000_000 for cell in (b"1", b"2")]
    names = [
        storage.load_and_get_id(table, "text/csv", MediaFileKind.DOWNLOADABLE, "a.csv") for table in tables
    ]
    assert [storage.get_file(name).content for name in names] == tables
