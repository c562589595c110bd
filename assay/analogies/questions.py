"""Analogy sets in the questions-words format: a line ": name" starts a section, the rest have four words."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files

from assay.errors import InputError
from assay.tables.decoding import decode

MAX_BYTES = 20 * 2**20
MAX_QUESTIONS = 200_000
MAX_SECTIONS = 100
_MAX_LINE = 1000
_ONLY_SECTION = "questions"


@dataclass(frozen=True)
class Question:
    section: str
    words: tuple[str, ...]


def english_example() -> bytes:
    return files(__package__).joinpath("english.txt").read_bytes()


def word_key(word: str, case_sensitive: bool) -> str:
    """Upper case, as in gensim. Accents match however they are composed."""
    return unicodedata.normalize("NFC", word if case_sensitive else word.upper())


def read_questions(content: bytes, name: str, encoding: str | None = None) -> list[Question]:
    questions: list[Question] = []
    section, first_place = "", ""
    for place, line in _lines(content, name, encoding):
        words = tuple(line.split())
        # A question can start with a word such as ":)".
        if line.startswith(":") and (words[0] == ":" or len(words) != 4):
            if questions and not section:
                raise InputError(f"{first_place}: this comes before the first “: section” line.")
            if not (section := line.lstrip(": \t")):
                raise InputError(f"{place}: the section needs a name after the colon.")
        elif len(words) != 4:
            raise InputError(f"{place}: “{line:.60}” is not four words with spaces between, nor “: section”.")
        elif len(questions) == MAX_QUESTIONS:
            raise InputError(f"{place}: an analogy set can have at most {MAX_QUESTIONS:,} questions.")
        else:
            first_place = first_place or place
            questions.append(Question(section or _ONLY_SECTION, words))
    if not questions:
        raise InputError(f"{name} has no questions. Each is a line of four words: man woman king queen.")
    if len({question.section for question in questions}) > MAX_SECTIONS:
        raise InputError(f"{name} has more than {MAX_SECTIONS} sections, which is the limit.")
    return questions


def _lines(content: bytes, name: str, encoding: str | None) -> Iterator[tuple[str, str]]:
    """Each line that is not empty, after its place."""
    if len(content) > MAX_BYTES:
        raise InputError(f"{name} has more than {MAX_BYTES:,} bytes, which is the limit for an analogy set.")
    for number, line in enumerate(map(str.strip, decode(content, encoding, name).splitlines()), 1):
        if len(line) > _MAX_LINE or "\0" in line:
            raise InputError(
                f"{name}, line {number:,}: this is no line of an analogy set, which is plain text."
            )
        if line:
            yield f"{name}, line {number:,}", line
