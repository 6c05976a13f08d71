"""The table and the methods paragraph in Word, LaTeX, HTML and Markdown."""

import io
import re
from collections.abc import Callable

from regress.export.paper.table import PaperTable, Row
from regress.export.templating import render
from regress.export.typeset import as_latex, as_markdown, one_line

_MARKS = re.compile(r"[*†]+$")


def markdown(table: PaperTable, methods: str, title: str) -> bytes:
    head = [" ".join(cells).strip() for cells in zip(*table.head, strict=True)]
    rows = [[as_markdown(cell) for cell in row] for row in (head, *table.body, *table.foot)]
    rows.insert(1, [":--", *[":-:"] * (len(head) - 1)])
    lines = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    parts = [
        f"**{as_markdown(title)}**" * bool(title),
        lines,
        as_markdown(" ".join(table.notes)),
        as_markdown(methods),
    ]
    return ("\n\n".join(filter(None, parts)) + "\n").encode()


def latex(table: PaperTable, methods: str, title: str) -> bytes:
    def line(row: Row, wraps: bool = False) -> str:
        cells = [_latex_cell(cell) for cell in row[1:]]
        cells = [rf"\parbox[t]{{\modelwidth}}{{\centering {cell}}}" if wraps else cell for cell in cells]
        return " & ".join([as_latex(row[0]), *cells]) + r" \\"

    models = len(table.head[0]) - 1
    lines = [
        r"% Needs \usepackage{booktabs}",
        r"\begin{table}[htbp]",
        rf"\centering\small\def\modelwidth{{{min(0.2, 0.55 / models):.3f}\linewidth}}",
        rf"\caption{{{as_latex(title or 'Regression results')}}}",
        rf"\begin{{tabular}}{{l{'c' * models}}}",
        r"\toprule",
        *(line(row, wraps=True) for row in table.head),
        r"\midrule",
        *map(line, table.body),
        r"\midrule",
        *(line(row, wraps=True) for row in table.foot),
        r"\bottomrule",
        r"\end{tabular}",
        rf"\par\smallskip\footnotesize {as_latex(' '.join(table.notes))}",
        r"\end{table}",
        "",
        as_latex(methods),
    ]
    return ("\n".join(lines) + "\n").encode()


def _latex_cell(text: str) -> str:
    """Stars and daggers are raised, and take no room, so that the numbers stay in line."""
    marks = "".join(_MARKS.findall(text))
    raised = marks.replace("†", r"\dagger")
    return as_latex(text.removesuffix(marks)) + (rf"\rlap{{$^{{{raised}}}$}}" if marks else "")


def html(table: PaperTable, methods: str, title: str, whole_page: bool = True) -> bytes:
    return render("paper.html", table=table, methods=methods, title=title, whole_page=whole_page).encode()


def word(table: PaperTable, methods: str, title: str) -> bytes:
    from docx import Document
    from docx.enum.section import WD_ORIENT
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls
    from docx.shared import Cm, Pt

    document, models = Document(), len(table.head[0]) - 1
    document.core_properties.author = document.core_properties.comments = ""
    page, style = document.sections[0], document.styles["Normal"]
    page.left_margin = page.right_margin = Cm(2)
    if models > 5:
        page.orientation, page.page_width, page.page_height = (
            WD_ORIENT.LANDSCAPE,
            page.page_height,
            page.page_width,
        )
    style.font.name, style.font.size = "Times New Roman", Pt(10)
    if title:
        document.add_paragraph().add_run(one_line(title)).bold = True
    rows = [*table.head, *table.body, *table.foot]
    grid = document.add_table(len(rows), models + 1)
    grid.autofit = False
    widths = [Cm(5), *[Cm(min(3.5, (18.5 if models > 5 else 12.5) / models))] * models]
    rules = {0: "top", len(table.head): "top", len(rows) - len(table.foot): "top", len(rows) - 1: "bottom"}
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = width
    for number, (texts, row) in enumerate(zip(rows, grid.rows, strict=True)):
        for place, (text, cell) in enumerate(zip(texts, row.cells, strict=True)):
            cell.text, cell.width = one_line(text), widths[place]
            layout = cell.paragraphs[0].paragraph_format
            layout.space_after, layout.alignment = Pt(1), WD_ALIGN_PARAGRAPH.CENTER if place else None
            if side := rules.get(number):  # python-docx has no call for a cell's border
                border = f'<w:tcBorders {nsdecls("w")}><w:{side} w:val="single" w:sz="6"/></w:tcBorders>'
                path = f"(//w:tbl)[1]/w:tr[{number + 1}]/w:tc[{place + 1}]/w:tcPr"
                document.element.xpath(path)[0].append(parse_xml(border))
    document.add_paragraph().add_run(one_line(" ".join(table.notes))).font.size = Pt(9)
    document.add_paragraph(one_line(methods))
    document.save(content := io.BytesIO())
    return content.getvalue()


FORMATS: dict[str, Callable[[PaperTable, str, str], bytes]] = {
    ".docx": word,
    ".tex": latex,
    ".html": html,
    ".md": markdown,
}
