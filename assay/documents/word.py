"""A document as a Word file. Its look is in styles, so that a journal's template can replace it."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from html import escape
from io import BytesIO

import docx
from docx.document import Document as WordFile
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Emu, Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph

from assay.charts.render import to_png
from assay.documents.blocks import SHORT_TABLE_ROWS, Document, Figure, Heading, Paragraph, Table
from assay.formatting import printable

_TEXT_WIDTH = Mm(166)
_TALLEST_FIGURE = Mm(200)
_STYLES = {"body": None, "note": "Note", "quote": None, "verbatim": "Verbatim"}
_BREAKS = {"\t": "<w:tab/>", "\n": "<w:br/>"}


def to_word(document: Document) -> bytes:
    file = _blank_file()
    about = file.core_properties
    about.title, about.author, about.comments = printable(document.title)[:255], "", ""
    about.created = about.modified = datetime.now(UTC)
    _add_text(file, document.title, "Title")
    _add_text(file, document.subtitle, "Note")
    for label, block in document.labelled():
        match block:
            case Heading(text, level):
                _add_text(file, text, f"Heading{level}")
            case Paragraph(text, style):
                _add_text(file, text, _STYLES[style])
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
    footer._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))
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


def _add_text(file: WordFile, text: str, style: str | None) -> WordParagraph:
    paragraph = file.add_paragraph(printable(text))
    # By id: looking a style up by its name takes longer than all the rest.
    paragraph._p.style = style
    return paragraph


def _add_table(file: WordFile, label: str, table: Table) -> None:
    _add_text(file, f"{label}. {table.caption}", "Caption").paragraph_format.keep_with_next = True
    grid = file.add_table(0, len(table.columns))
    grid.autofit = False
    widths = [Emu(round(_TEXT_WIDTH * share)) for share in table.widths]
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = width
    grid._tbl.extend(parse_xml(f"<w:tbl {nsdecls('w')}>{''.join(_rows(table, widths))}</w:tbl>"))
    _add_text(file, table.note, "Note" if table.note else "TableText")


def _rows(table: Table, widths: list[Emu]) -> Iterator[str]:
    """As XML, which python-docx takes twenty times as long to build."""
    is_numeric, last = table.is_numeric, len(table.rows) - 1
    for at, texts in [*([(-1, table.header)] if table.header else []), *enumerate(table.rows)]:
        sides = [side for side, on in (("top", at <= 0), ("bottom", at == last)) if on]
        lines = "".join(f'<w:{side} w:val="single" w:sz="6"/>' for side in sides)
        borders = lines and f"<w:tcBorders>{lines}</w:tcBorders>"
        keep = "<w:keepNext/>" * (last < SHORT_TABLE_ROWS and (at < last or bool(table.note)))
        yield "<w:tr>" + "<w:trPr><w:tblHeader/></w:trPr>" * (at < 0)
        for place, (width, text) in enumerate(zip(widths, texts, strict=True)):
            style = "TableHeading" if at < 0 or not (table.header or place) else "TableText"
            shade = f'<w:shd w:val="clear" w:fill="{colour}"/>' if (colour := table.colour(at, place)) else ""
            align = '<w:jc w:val="right"/>' * is_numeric[place]
            yield (
                f'<w:tc><w:tcPr><w:tcW w:type="dxa" w:w="{width.twips}"/>{borders}{shade}</w:tcPr>'
                f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{keep}{align}</w:pPr>{_run(text)}</w:p></w:tc>'
            )
        yield "</w:tr>"


def _run(text: str) -> str:
    parts = filter(None, re.split("([\t\n])", printable(text)))
    marked = (_BREAKS.get(part) or f'<w:t xml:space="preserve">{escape(part)}</w:t>' for part in parts)
    return f"<w:r>{''.join(marked)}</w:r>"


def _add_figure(file: WordFile, label: str, figure: Figure) -> None:
    paragraph = file.add_paragraph()
    picture = paragraph.add_run().add_picture(BytesIO(to_png(figure.chart)))
    # The picture has three pixels to the point.
    scale = min(0.25, _TEXT_WIDTH / picture.width, _TALLEST_FIGURE / picture.height)
    picture.width, picture.height = Emu(round(picture.width * scale)), Emu(round(picture.height * scale))
    paragraph.paragraph_format.keep_with_next = True
    _add_text(file, f"{label}. {figure.caption}", "Caption")
