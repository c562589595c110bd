import bz2
import gzip
import lzma
import pickle
import tarfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.analogies.answering import check_file
from assay.analogies.questions import english_example, read_questions
from assay.analogies.vectors import VectorFile
from assay.errors import InputError
from tests.analogies import as_binary, as_text, planted

VECTORS = planted(3, dimensions=4) | {"größe": np.ones(4), "2024": np.ones(4)}
TEXT, BINARY = as_text(VECTORS), as_binary(VECTORS)


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "v"

    def open_content(content):
        path.write_bytes(content)
        return VectorFile(path)

    return open_content


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        BINARY,
        as_binary(VECTORS, end=b""),
        as_text(VECTORS, header=False),
        b"\xef\xbb\xbf\r\n" + TEXT.replace(b"\n", b" \r\n\r\n"),
        TEXT.replace(b" ", b"\t").rstrip(),
        TEXT.replace(b" ", b"  "),
    ],
    ids=["text", "binary", "binary unbroken", "GloVe", "Windows", "tabs", "two spaces"],
)
def test_every_format_gives_the_same_vectors(opened, content, pack):
    file = opened(pack(content))
    records = list(file.records())
    assert [record[0] for record in records] == list(VECTORS)
    np.testing.assert_allclose(file.matrix(records), list(VECTORS.values()), atol=1e-6)


def test_a_word_of_glove_may_hold_spaces(opened):
    assert [record[0] for record in opened(b"a 1 2\n. . . 3 4\n").records()] == ["a", ". . ."]


def test_the_empty_word_is_read_as_gensim_writes_it(opened):
    assert [record[:2] for record in opened(b"2 2\n 1 2\nb 3 4\n").records()] == [("", b"1 2"), ("b", b"3 4")]


def test_a_question_may_start_with_a_colon():
    [question] = read_questions(b": faces and moods\n:) happy :( sad\n", "q")
    assert (question.section, question.words[0]) == ("faces and moods", ":)")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"3 2\na 1 2\nb 1 2\n", "line 3: the file is cut off after 2 of 3 words"),
        (b"1 2\na 1 2\nb 1 2\n", "line 3: the first line promises 1 words"),
        (b"2 3\na 1 2\nb 1 2 3\n", "line 2: expected a word and 3 numbers, but found 2"),
        (b"a 1 2\nb 1 2 3\n", "line 2: expected a word and 2 numbers, but found 3"),
        (b"a 1 2\n\nb 1 nan\n", "line 3: “nan” is not a number"),
        (b"a 1 2\nb 1,5 2\n", "line 2: “1,5” is not a number"),
        (b"a 1 2\nb 1.2.3 2\n", "line 2: “1.2.3” is not a number"),
        (b"a 1 2\nb 1e99 2\n", "line 2: .* no finite number"),
        (b"a 1 2\n\xe9 1 2\n", "line 2: the word is not UTF-8"),
        (b"a 1 2\n" + b"b" * 200_000, "line 2: the limit"),
        (b"a,1,2\n", "line 1: this is neither"),
        (b"a 1 2\rb 1 2\r", "line 1: lines end in CR alone"),
        (b"99999999999 300\n", "line 1: this is neither"),
        (BINARY[:30], "offset 23: the file is cut off inside"),
        (as_binary({"a": [1, 2], "b": [1, np.inf]}), "offset 14: .* no finite number"),
        (gzip.compress(TEXT)[:-12], r"offset \d+: the gzip data is cut off"),
        (pickle.dumps(VECTORS), "is a pickle"),
        (gzip.compress(pickle.dumps(VECTORS)), "is a pickle"),
        (bz2.compress(TEXT), "is packed with bzip2"),
        (lzma.compress(TEXT, preset=0), "is packed with xz"),
        (gzip.compress(tarfile.TarInfo("v").tobuf() + TEXT), "is a tar archive"),
        (b"", "is empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_file_is_refused_with_its_place(opened, content, message):
    with pytest.raises(InputError, match=message):
        check_file(opened(content))


@given(st.integers(1, len(BINARY) - 2))
def test_a_binary_file_cut_anywhere_is_refused(opened, length):
    with pytest.raises(InputError, match=r"(line|offset) \d"):
        check_file(opened(BINARY[:length]))


@given(st.sampled_from([TEXT, BINARY]), st.integers(0, len(BINARY)), st.binary(min_size=1, max_size=4))
def test_damage_is_read_whole_or_refused(opened, content, at, junk):
    try:
        shape = check_file(opened(content[:at] + junk + content[at + 1 :]))
    except InputError as error:
        assert str(error).startswith("v")
    else:
        assert shape.words == len(VECTORS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_questions_are_read_however_they_were_saved(encoding):
    [question] = read_questions("\r\n:Städte \r\n\r\nKöln\tRhein  Wien Donau\r\n".encode(encoding), "q")
    assert (question.section, question.words) == ("Städte", ("Köln", "Rhein", "Wien", "Donau"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b": s\na b c d\na b c\n", "line 3: “a b c” is not four words"),
        (b"My own analogy set\n: s\na b c d\n", "line 1: this comes before"),
        (b":\na b c d\n", "line 1: the section needs a name"),
        (b": s\n", "has no questions"),
    ],
)
def test_faulty_questions_are_refused_with_their_line(content, message):
    with pytest.raises(InputError, match=message):
        read_questions(content, "q")


def test_the_example_set_never_gives_its_answer_away():
    assert {len(set(each.words)) for each in read_questions(english_example(), "english")} == {4}


def test_a_file_that_unpacks_without_end_is_refused(opened, monkeypatch):
    monkeypatch.setattr("assay.analogies.vectors.SMALL_UNPACKED_BYTES", 2**21)
    with pytest.raises(InputError, match="unpacks to over 200 times"):
        check_file(opened(gzip.compress((b"a" * 1000 + b" 1 1\n") * 5000)))
