"""A document as a Word file. Its look is in styles, so that a journal's template can replace it."""

from datetime import UTC, datetime
from io import BytesIO

import docx
from docx.document import Document as WordFile
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Emu, Mm, Pt, RGBColor

from assay.charts.render import to_png
from assay.documents.blocks import SHORT_TABLE_ROWS, Document, Figure, Heading, Paragraph, Table
from assay.formatting import printable

_TEXT_WIDTH = Mm(166)
_TALLEST_FIGURE = Mm(200)
_STYLES = {"body": "Normal", "note": "Note", "quote": "Normal", "verbatim": "Verbatim"}


def to_word(document: Document) -> bytes:
    file = _blank_file()
    about = file.core_properties
    about.title, about.author, about.comments = printable(document.title)[:255], "", ""
    about.created = about.modified = datetime.now(UTC)
    file.add_heading(printable(document.title), 0)
    file.add_paragraph(printable(document.subtitle), "Note")
    for label, block in document.labelled():
        match block:
            case Heading(text, level):
                file.add_heading(printable(text), level)
            case Paragraph(text, style):
                file.add_paragraph(printable(text), _STYLES[style])
            case Table():
                _add_table(file, label, block)
            case Figure():
                _add_figure(file, label, block)
    packed = BytesIO()
    file.save(packed)
    return packed.getvalue()


def _blank_file() -> WordFile:
    file = docx.Document()
    page = file.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(22)
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    _add(footer._p, "fldSimple", instr="PAGE")
    for name, font, before, after in (
        ("Note", "Arial", 4, 10),
        ("Verbatim", "Courier New", 0, 10),
        ("Table Text", "Arial", 2, 2),
        ("Table Heading", "Arial", 2, 2),
        ("Caption", "Arial", 10, 4),
    ):
        styles = file.styles
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.font.name, style.font.size, style.font.color.rgb = font, Pt(8.5), RGBColor(0, 0, 0)
        style.font.bold = name in ("Table Heading", "Caption")
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1
    return file


def _add(parent: BaseOxmlElement, tag: str, **attributes: str) -> BaseOxmlElement:
    """For what python-docx has no property for."""
    child = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})
    parent.append(child)
    return child


def _add_table(file: WordFile, label: str, table: Table) -> None:
    file.add_paragraph(
        printable(f"{label}. {table.caption}"), "Caption"
    ).paragraph_format.keep_with_next = True
    grid = file.add_table(0, len(table.columns))
    grid.autofit = False
    for column, share in zip(grid.columns, table.widths, strict=True):
        column.width = Emu(round(_TEXT_WIDTH * share))
    is_numeric, last = table.is_numeric, len(table.rows) - 1
    lines = [*([(-1, table.header)] if table.header else []), *enumerate(table.rows)]
    for at, texts in lines:
        row = grid.add_row()
        if at < 0:
            _add(row._tr.get_or_add_trPr(), "tblHeader")
        for place, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
            paragraph = cell.paragraphs[0]
            paragraph.add_run(printable(text))
            # By id: looking a style up by its name takes longer than all the rest.
            paragraph._p.style = "TableHeading" if at < 0 or not (table.header or place) else "TableText"
            if is_numeric[place]:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            if last < SHORT_TABLE_ROWS:
                paragraph.paragraph_format.keep_with_next = at < last or bool(table.note)
            look = cell._tc.get_or_add_tcPr()
            if sides := [side for side, on in (("top", at <= 0), ("bottom", at == last)) if on]:
                borders = _add(look, "tcBorders")
                for side in sides:
                    _add(borders, side, val="single", sz="6")
            if colour := table.colour(at, place):
                _add(look, "shd", val="clear", fill=colour)
    file.add_paragraph(printable(table.note), "Note" if table.note else "Table Text")


def _add_figure(file: WordFile, label: str, figure: Figure) -> None:
    picture = file.add_picture(BytesIO(to_png(figure.chart)))
    # The picture has three pixels to the point.
    scale = min(0.25, _TEXT_WIDTH / picture.width, _TALLEST_FIGURE / picture.height)
    picture.width, picture.height = Emu(round(picture.width * scale)), Emu(round(picture.height * scale))
    file.paragraphs[-1].paragraph_format.keep_with_next = True
    file.add_paragraph(printable(f"{label}. {figure.caption}"), "Caption")
