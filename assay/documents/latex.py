"""A document's text and tables as LaTeX. It compiles as it is, and each table can be copied on its own."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from assay.documents.blocks import Document, Heading, Paragraph, Table
from assay.formatting import printable

_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "#$%&_{}"}
    # After a line break, LaTeX would take a bracket or a star for an option.
    | {char: f"{{{char}}}" for char in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
        "`": r"\textasciigrave{}",
        "−": "$-$",
        "\u00a0": "~",
        "\t": " ",
    }
)
_SECTIONS = {1: "section", 2: "subsection", 3: "subsubsection"}
_FONTS = {
    "body": "",
    "quote": "",
    "note": r"\footnotesize ",
    "verbatim": r"\footnotesize\ttfamily\raggedright ",
}
_LINE_LENGTH = 90
# A float cannot break across pages.
_MOST_FLOAT_ROWS, _MOST_FLOAT_CHARACTERS = 25, 2000

_PREAMBLE = r"""% A table needs the packages array, booktabs, float and longtable.
% For scripts other than Latin, compile with LuaLaTeX or XeLaTeX and choose a font that has them.
\documentclass[a4paper]{article}
\usepackage[margin=22mm]{geometry}
\usepackage{array,booktabs,float,iftex,longtable,parskip}
\sloppy
\ifPDFTeX
\usepackage[T1]{fontenc}
% pdfLaTeX stops at a character that it does not know, so show its number instead.
\newcommand{\fallback}[2]{\ifcsname u8:\detokenize{#1}\endcsname\else
  \DeclareUnicodeCharacter{#2}{[U+#2]}\fi}"""


def to_latex(document: Document) -> bytes:
    body = "\n\n".join(
        [
            rf"{{\LARGE {escape(document.title)}\par}}",
            rf"{{\footnotesize {escape(document.subtitle)}\par}}",
            *_blocks(document),
        ]
    )
    lines = [
        _PREAMBLE,
        *(rf"\fallback{{{char}}}{{{ord(char):04X}}}" for char in sorted(set(body)) if not char.isascii()),
        "\\else\n\\usepackage{fontspec}\n\\fi\n\\begin{document}\n",
        body,
        "\n\\end{document}\n",
    ]
    return "\n".join(lines).encode()


def escape(text: str) -> str:
    """On one line. A long word may break, and two hyphens stay two."""
    text = unicodedata.normalize("NFC", printable(text)).replace("\n", " ")
    parts = re.split(r"([^\s]{32})(?=[^\s]{8})", text)
    escaped = "".join(part.translate(_ESCAPES) + r"\allowbreak{}" * (at % 2) for at, part in enumerate(parts))
    return re.sub(r"([-',])(?=\1)", r"\1{}", escaped)


def _blocks(document: Document) -> Iterator[str]:
    for block in document.blocks:
        match block:
            case Heading(text, level):
                yield rf"\{_SECTIONS[level]}*{{{escape(text)}}}"
            case Paragraph(text, style):
                lines = "\\par\n".join(map(escape, printable(text).split("\n")))
                yield rf"{{{_FONTS[style]}{lines}\par}}" if _FONTS[style] else lines
            case Table():
                yield "\n".join(_table(block))


def _table(table: Table) -> Iterator[str]:
    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(escape, cells)) + r" \\"

    head = [r"\toprule", *([line(table.header), r"\midrule"] if table.header else [])]
    rows, caption = [*map(line, table.rows), r"\bottomrule"], rf"\caption{{{escape(table.caption)}}}"
    note = [rf"\par\smallskip{{\footnotesize\raggedright {escape(table.note)}\par}}"] if table.note else []
    if len(rows) <= _MOST_FLOAT_ROWS and sum(map(len, rows)) <= _MOST_FLOAT_CHARACTERS:
        yield from (r"\begin{table}[H]", r"\centering\small", caption + r"\smallskip")
        yield from (rf"\begin{{tabular}}{{{_columns(table)}}}", *head, *rows, r"\end{tabular}")
        yield from (*note, r"\end{table}")
    else:
        yield from (rf"{{\small\begin{{longtable}}{{{_columns(table)}}}", caption + r" \\")
        yield from (*head, r"\endfirsthead", *head, r"\endhead", *rows, r"\end{longtable}}", *note)


def _columns(table: Table) -> str:
    titles = [len(title) + 2 for title in table.header or ()] or table.lengths
    longest = max((len(cell) for row in table.rows for cell in row), default=0)
    if sum(map(max, table.lengths, titles, strict=True)) <= _LINE_LENGTH and longest < max(table.lengths):
        return "".join("r" if is_numeric else "l" for is_numeric in table.is_numeric)
    return "".join(
        rf">{{\ragged{'left' if is_numeric else 'right'}\arraybackslash}}"
        rf"p{{\dimexpr{share - 0.0005:.3f}\linewidth-2\tabcolsep}}"
        for is_numeric, share in zip(table.is_numeric, table.widths, strict=True)
    )
