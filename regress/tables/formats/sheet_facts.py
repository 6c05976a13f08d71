"""What a workbook says about a sheet besides its values, which are all that calamine gives.

Rows and columns count from 0. An xlsx sheet is also sized here, before calamine spends memory on it.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from regress.errors import RegressError
from regress.tables.formats.sizes import check_shape
from regress.wording import quoted

Cell = tuple[int, int]
_MOST_EMPTY_CELLS = 400_000  # calamine allocates the whole rectangle around a sheet's cells
_MOST_REPEATED_BYTES = 50_000_000  # and copies a shared text into every cell that shows it
_PLACEHOLDER = re.compile(rb"f>(<(\w+:)?v( ?/>|>0?<)|</(\w+:)?c>)")


@dataclass
class SheetFacts:
    hidden_rows: list[int] = field(default_factory=list)
    percents: list[Cell] = field(default_factory=list)  # the cells whose format shows 0.25 as 25%
    uncomputed: list[Cell] = field(default_factory=list)  # formulas that have no result yet


def sheet_facts(raw: bytes, title: str) -> SheetFacts:
    if not raw.startswith(b"PK"):
        return _of_xls(raw, title)
    archive = zipfile.ZipFile(io.BytesIO(raw))
    if "content.xml" in archive.namelist():
        return _of_ods(archive.read("content.xml"), title)
    return _of_xlsx(archive, title) if "xl/workbook.xml" in archive.namelist() else SheetFacts()


def _is_percent(number_format: str) -> bool:
    """A % in quotes or after a backslash is only printed, and does not scale the number."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].|\[[^]]*]', "", number_format)


def _attribute(element: Element, name: str, default: str = "") -> str:
    return next((value for key, value in element.items() if key.endswith("}" + name)), default)


def _of_xlsx(archive: zipfile.ZipFile, title: str) -> SheetFacts:
    def part(name: str) -> bytes:
        return archive.read(f"xl/{name}") if f"xl/{name}" in archive.namelist() else b"<none/>"

    book, links = (ElementTree.fromstring(part(name)) for name in ("workbook.xml", "_rels/workbook.xml.rels"))
    link = {sheet.get("name"): _attribute(sheet, "id") for sheet in book.iterfind(".//{*}sheet")}[title]
    sheet = part(
        {each.get("Id"): each.get("Target", "") for each in links}[link].lstrip("/").removeprefix("xl/")
    )
    _check_repeated_text(sheet, part("sharedStrings.xml"))
    styles = ElementTree.fromstring(part("styles.xml"))
    formats = {"9": "%", "10": "%"}  # the two built-in percent formats
    formats |= {f.get("numFmtId", ""): f.get("formatCode", "") for f in styles.iterfind("{*}numFmts/*")}
    used = [formats.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/*")]
    percent_styles = {str(number) for number, code in enumerate(used) if _is_percent(code)}
    is_hiding = b'hidden="1"' in sheet or b'hidden="true"' in sheet
    if not (percent_styles or is_hiding or _PLACEHOLDER.search(sheet) or _may_be_sparse(sheet)):
        return SheetFacts()  # walking through the cells takes as long as reading them
    # A script that writes formulas asks Excel to compute them on opening. Excel drops the request on saving.
    awaits_excel = any(c.get("fullCalcOnLoad") in ("1", "true") for c in book.iterfind("{*}calcPr"))
    return _walk_xlsx(sheet, title, percent_styles, awaits_excel)


def _walk_xlsx(sheet: bytes, title: str, percent_styles: set[str], awaits_excel: bool) -> SheetFacts:
    facts, results = SheetFacts(), {}
    filled, corner, farthest = 0, (0, 0), ((0, 0), "")
    for place, cell in _xlsx_cells(sheet, facts.hidden_rows):
        filled, corner = filled + 1, (place[0], max(corner[1], place[1]))
        if (place[0] + 1) * (place[1] + 1) > (farthest[0][0] + 1) * (farthest[0][1] + 1):
            farthest = place, cell.get("r", "")
        if cell.get("s", "0") in percent_styles:
            facts.percents.append(place)
        if cell[0].tag.endswith("}f") and cell.get("t") != "str":
            results[place] = cell.findtext("{*}v") or ""
    if (corner[0] + 1) * (corner[1] + 1) > _MOST_EMPTY_CELLS + 20 * filled:
        raise RegressError(
            f"In the sheet {quoted(title)}, the cell {quoted(farthest[1])} lies very far from the table. "
            "Delete it, or copy the table to a new sheet."
        )
    placeholders = ("", "0") if awaits_excel and set(results.values()) <= {"", "0"} else ("",)
    facts.uncomputed = [place for place, result in results.items() if result in placeholders]
    return facts


def _xlsx_cells(sheet: bytes, hidden_rows: list[int]) -> Iterator[tuple[Cell, Element]]:
    """The cells that hold something. A row or cell that states no position follows the one before."""
    row = -1
    for _, element in ElementTree.iterparse(io.BytesIO(sheet)):
        if element.tag.endswith("}row"):
            row, column = int(element.get("r", row + 2)) - 1, -1
            if element.get("hidden") in ("1", "true"):
                hidden_rows.append(row)
            for cell in element:
                column = _column(cell.get("r", "")) if cell.get("r") else column + 1
                if len(cell):
                    yield (row, column), cell
            element.clear()


def _column(reference: str) -> int:
    number = 0
    for letter in reference.rstrip("0123456789"):
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def _may_be_sparse(sheet: bytes) -> bool:
    """Bounds the sheet's rectangle from its last row and the longest column letters, without parsing."""
    last = re.match(rb'row r="(\d+)"', sheet[max(sheet.rfind(b'row r="'), 0) :][:20])
    if last is None:
        return b"row" in sheet
    letters = {*re.findall(rb' r="([A-Z]{2,3})', sheet), b"Z"}
    width = 1 + max(_column(each.decode()) for each in letters)
    return int(last[1]) * width > _MOST_EMPTY_CELLS + 20 * sheet.count(b"</v>")


def _check_repeated_text(sheet: bytes, shared: bytes) -> None:
    lengths = [len(item) for item in re.split(rb"</(?:\w+:)?si>", shared)]
    most = _MOST_REPEATED_BYTES + 5 * (len(sheet) + len(shared))
    if max(lengths) * len(sheet) / 25 > most:  # a cell takes at least 25 bytes of the sheet
        uses = map(int, re.findall(rb't="s"[^>]*><(?:\w+:)?v>(\d+)', sheet))
        if (size := sum(lengths[use] for use in uses)) > most:
            raise RegressError(
                f"A long text is repeated in so many cells that the sheet unpacks to {size / 1e6:,.0f} MB. "
                "Delete that column, or shorten the text."
            )


def _of_ods(content: bytes, title: str) -> SheetFacts:
    facts = SheetFacts()
    if not re.search(rb'"percentage"|visibility="(collapse|filter)"', content):
        return facts
    tables = {_attribute(t, "name"): t for t in ElementTree.fromstring(content).iterfind(".//{*}table")}
    rows = range(0)
    for row in tables[title].iterfind(".//{*}table-row"):
        rows, columns = (
            range(rows.stop, rows.stop + int(_attribute(row, "number-rows-repeated", "1"))),
            range(0),
        )
        if _attribute(row, "visibility") in ("collapse", "filter") and any(map(len, row)):
            facts.hidden_rows += rows
        for cell in row:
            columns = range(
                columns.stop, columns.stop + int(_attribute(cell, "number-columns-repeated", "1"))
            )
            if _attribute(cell, "value-type") == "percentage":
                check_shape(rows.stop, columns.stop)
                facts.percents += product(rows, columns)
    return facts


def _of_xls(raw: bytes, title: str) -> SheetFacts:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=raw, formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO()
        )
        sheet = book.sheet_by_name(title)
    except Exception as error:  # xlrd fails in many ways on a damaged file
        raise ValueError(error) from None
    styles = {s.xf_index for s in book.xf_list if _is_percent(book.format_map[s.format_key].format_str or "")}
    cells = (
        (row, column) for row in range(sheet.nrows if styles else 0) for column in range(sheet.row_len(row))
    )
    hidden = [row for row, about in sheet.rowinfo_map.items() if about.hidden]
    return SheetFacts(hidden, [cell for cell in cells if sheet.cell_xf_index(*cell) in styles])
