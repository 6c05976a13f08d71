"""Small xls, xlsb and ods files that would take gigabytes to load."""

import struct
import sys

import pytest

from regress.errors import RegressError
from regress.tables import read_table
from tests.support import DATA
from tests.tables.test_formats import zipped

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps a process's memory")


def ods(last_rows=""):
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'.format
    rows = "".join(f"<table:table-row>{cell(n)}{cell(n * n)}</table:table-row>" for n in range(5))
    spaces = " ".join(f'xmlns:{name}="urn:{name}"' for name in ("office", "table", "text"))
    table = f'<table:table table:name="a">{rows}{last_rows}</table:table>'
    return zipped(
        **{
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}>{table}</office:document-content>",
        }
    )


def xlsb(*more_places):
    def record(kind, body=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body

    def text(words):
        return struct.pack("<I", len(words)) + words.encode("utf-16-le")

    places = [*((row, column) for row in range(5) for column in range(2)), *more_places]
    cells = b"".join(
        record(0, struct.pack("<I13x", row))
        + record(5, struct.pack("<IId", column, 0, row ** (column % 2 + 1)))
        for row, column in places
    )
    sheet = record(156, struct.pack("<II", 0, 1) + text("rId1") + text("a"))
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    links = (
        f'<Relationships><Relationship Id="rId1" Type="{kind}/{{}}" Target="{{}}"/></Relationships>'.format
    )
    return zipped(
        **{
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": links("officeDocument", "xl/workbook.bin"),
            "xl/workbook.bin": record(131) + sheet + record(144) + record(157) + record(132),
            "xl/_rels/workbook.bin.rels": links("worksheet", "worksheets/sheet1.bin"),
            "xl/worksheets/sheet1.bin": record(129)
            + record(148, bytes(16))
            + record(145)
            + cells
            + record(146)
            + record(130),
        }
    )


def xls_with_its_last_text_moved_to_the_corner():
    raw = (DATA / "formats" / "small.xls").read_bytes()
    place = raw.rindex(b"\xfd\x00\x0a\x00") + 4  # a LABELSST record starts with its row and column
    return raw[:place] + struct.pack("<HH", 65_535, 255) + raw[place + 4 :]


STRAY_CELL = (
    '<table:table-row table:number-rows-repeated="1000000"><table:table-cell/></table:table-row>'
    '<table:table-row><table:table-cell table:number-columns-repeated="90"/>'
    '<table:table-cell office:value-type="float" office:value="1"/></table:table-row>'
)
LONG_TEXT = (
    '<table:table-row table:number-rows-repeated="40000"><table:table-cell office:value-type="string">'
    f"<text:p>{'word ' * 6_000}</text:p></table:table-cell></table:table-row>"
)
SWELLING = {
    "stray.xls": xls_with_its_last_text_moved_to_the_corner(),
    "stray.xlsb": xlsb((1_048_575, 90)),
    "stray.ods": ods(STRAY_CELL),
    "repeated.ods": ods(LONG_TEXT),
}


@pytest.mark.parametrize("name", SWELLING)
def test_a_workbook_that_would_swell_is_refused(name):
    with pytest.raises(RegressError, match="far more memory"):
        read_table(SWELLING[name], name=name)


@pytest.mark.parametrize("raw", [ods(), xlsb()], ids=["ods", "xlsb"])
def test_the_same_without_the_fault_is_read(raw):
    assert read_table(raw, name="a").frame.to_numpy()[-1].tolist() == [4, 16]
