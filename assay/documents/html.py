"""A document as one HTML file, with its style and charts inside and no script."""

import re
from base64 import b64encode
from collections.abc import Iterator
from html import escape
from importlib.resources import files

from assay.charts.render import to_svg
from assay.documents.blocks import SHORT_TABLE_ROWS, Document, Figure, Heading, Paragraph, Table
from assay.formatting import printable


def to_html(document: Document) -> bytes:
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    links = "".join(
        f'<a href="#part-{at}">{_text(block.text)}</a>'
        for at, block in enumerate(document.blocks)
        if isinstance(block, Heading) and block.level == 1
    )
    lines = [
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{_text(document.title)}</title><style>\n{style}</style></head><body><main>",
        f'<h1>{_text(document.title)}</h1><p class="note">{_text(document.subtitle)}</p><nav>{links}</nav>',
        *_blocks(document),
        "</main></body></html>\n",
    ]
    return "\n".join(lines).encode()


def _text(text: str) -> str:
    return escape(printable(text))


def _blocks(document: Document) -> Iterator[str]:
    for at, (label, block) in enumerate(document.labelled()):
        match block:
            case Heading(text, level):
                yield f'<h{level + 1} id="part-{at}">{_text(text)}</h{level + 1}>'
            case Paragraph(text, style):
                yield f'<p class="{style}" dir="auto">{_text(text)}</p>'
            case Table():
                yield from _table(label, block)
            case Figure(caption, chart):
                source = f"data:image/svg+xml;base64,{b64encode(to_svg(chart).encode()).decode()}"
                yield f'<figure><img alt="{label}" src="{source}">'
                yield f"<figcaption><b>{label}.</b> {_text(caption)}</figcaption></figure>"


def _table(label: str, table: Table) -> Iterator[str]:
    is_numeric = table.is_numeric

    def cell(tag: str, text: str, column: int, more: str = "") -> str:
        kind = "number" if is_numeric[column] else "long" if re.search(r"\S{30}", text) else ""
        return f"<{tag}{f' class={kind}' if kind else ''}{more}>{_text(text)}</{tag}>"

    short = " short" if len(table.rows) <= SHORT_TABLE_ROWS else ""
    yield f'<div class="table{short}"><table{"" if table.header else " class=facts"}>'
    yield f"<caption><b>{label}.</b> {_text(table.caption)}</caption>"
    if table.header:
        titles = (cell("th", title, at, " scope=col") for at, title in enumerate(table.header))
        yield f"<thead><tr>{''.join(titles)}</tr></thead>"
    for row, (name, *values) in enumerate(table.rows):
        cells = [cell("th", name, 0, " scope=row")]
        for column, value in enumerate(values, start=1):
            colour = table.colour(row, column)
            cells.append(cell("td", value, column, f' style="background:#{colour}"' if colour else ""))
        yield f"<tr>{''.join(cells)}</tr>"
    note = f'<p class="note">{_text(table.note)}</p>' if table.note else ""
    yield f"</table>{note}</div>"
