import io
import re
from html.parser import HTMLParser

import docx
from hypothesis import example, given, settings
from hypothesis import strategies as st

from assay.documents.blocks import Document, Heading, Paragraph, Table
from assay.documents.html import to_html
from assay.documents.latex import escape
from assay.documents.word import to_word
from assay.formatting import printable

TEXTS = st.text(
    st.sampled_from("<>&\"'\\{}$%#_^~[]*\r\n\t\0\x0b\ud800\uffff a-") | st.characters(), min_size=1
)


def document(text):
    return Document(text, text, [Heading(text), Paragraph(text), Table(text, [text], [[text]], text)])


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(page.decode())

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.texts.append(data)


@given(TEXTS)
@example("</style><script>alert(1)</script>")
def test_text_stays_text_in_html(text):
    page = Parsed(to_html(document(text)))
    assert page.tags == Parsed(to_html(document("plain"))).tags
    assert page.texts.count(printable(text)) >= 8


@settings(max_examples=8)
@given(TEXTS)
@example("\0\x0b\ud800\uffff <w:p/> &amp;\r\n" + "long" * 80)
def test_text_stays_text_in_word(text):
    word = docx.Document(io.BytesIO(to_word(document(text))))
    assert word.paragraphs[3].text == word.tables[0].cell(1, 0).text == printable(text)


@given(TEXTS)
@example(r"\input{/etc/passwd} ^^5c %")
def test_latex_is_left_no_command_of_the_users(text):
    ours = r"\\text(backslash|asciicircum|asciitilde|less|greater|bar|quotedbl|asciigrave)\{\}"
    rest = re.sub(rf"{ours}|\\allowbreak\{{\}}|\\[#$%&_{{}}]|\{{[][*]?\}}|\$-\$", "", escape(text))
    assert not set(rest) & set("\\{}$%#_^&[]\r\n\0")


def test_latex_keeps_what_was_typed():
    assert escape("50% of a_b -- [x]") == r"50\% of a\_b -{}- {[}x{]}"
