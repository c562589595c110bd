from collections import Counter

import numpy as np
import pytest
from gensim.models import KeyedVectors

from assay.analogies.answering import answer
from assay.analogies.options import Matching
from assay.analogies.questions import read_questions
from assay.analogies.vectors import VectorFile
from tests.analogies import as_binary, as_text, planted, question_text


def assert_counts_equal_gensims(vectors, questions, tmp_path, **matching):
    (path := tmp_path / "vectors").write_bytes(as_binary(vectors))
    asked = read_questions(questions.read_bytes(), "questions")
    outcomes = answer(VectorFile(path), asked, Matching(**matching)).outcomes
    ours = Counter(zip((each.section for each in asked), outcomes, strict=True))
    theirs = {"restrict_vocab": matching["vocabulary"]} if "vocabulary" in matching else {}
    theirs |= {"case_insensitive": False} if matching.get("case_sensitive") else {}
    oracle = KeyedVectors.load_word2vec_format(path, binary=True)
    sizes = Counter(each.section for each in asked)
    for section in oracle.evaluate_word_analogies(questions, **theirs)[1][:-1]:
        name, correct, wrong = section["section"], len(section["correct"]), len(section["incorrect"])
        assert [ours[name, outcome] for outcome in "cws"] == [correct, wrong, sizes[name] - correct - wrong]
    return Counter(outcomes)


@pytest.mark.parametrize("matching", [{}, {"vocabulary": 2300, "case_sensitive": True}])
def test_counts_equal_gensims_on_the_published_set(reference_data, tmp_path, matching):
    questions, random = reference_data / "analogies" / "questions-words.txt", np.random.default_rng(1)
    vectors, directions = {f"filler{n}": random.normal(size=16) for n in range(1800)}, {}
    for each in read_questions(questions.read_bytes(), "questions"):
        direction = directions.setdefault(each.section, random.normal(size=16))
        base = vectors.setdefault(each.words[0], random.normal(size=16))
        vectors.setdefault(each.words[1], base + direction + 0.5 * random.normal(size=16))
    kept = {word: row for word, row in vectors.items() if random.random() < 0.85}
    kept |= {word.swapcase(): row + random.normal(size=16) for word, row in list(kept.items())[::4]}
    shuffled = {word: kept[word] for word in random.permutation(list(kept))}
    outcomes = assert_counts_equal_gensims(shuffled, questions, tmp_path, **matching)
    assert min(outcomes[outcome] for outcome in "cws") > 500


def test_like_gensim_it_gives_up_after_five_other_spellings_of_the_given_words(tmp_path):
    random, rows = np.random.default_rng(0), planted(10)
    vectors = {f"word{word}": row for word, row in rows.items()}
    for n in range(10):
        for spelling in ["Word", "wOrd", "woRd", "worD", "WORD", "WOrd"][: n % 7]:
            vectors[f"{spelling}a{n}"] = rows[f"b{n}"] + 0.01 * random.normal(size=24)
        vectors[f"wordb{n}"] = rows[f"b{n}"] + 0.4 * random.normal(size=24)
    lines = [" ".join(f"word{word}" for word in line.split()) for line in question_text(10).splitlines()[1:]]
    (questions := tmp_path / "questions").write_text("\n".join([": pairs", *lines]))
    outcomes = assert_counts_equal_gensims(vectors, questions, tmp_path)
    assert outcomes["c"] > 10 < outcomes["w"]


def test_only_the_first_300_000_words_count_by_default(tmp_path):
    filler = b"".join(b"w%d -1 -1\n" % n for n in range(299_996))
    (path := tmp_path / "vectors").write_bytes(filler + b"a 1 0\nb 0 1\nc 1 .1\nd 0 2\ne 0 3\n")
    found = answer(VectorFile(path), read_questions(b"a b c d\na b c e", "questions"))
    assert (found.outcomes, found.words, found.shape.words) == ("cs", ["d", "e"], 300_001)


def test_a_repeated_word_keeps_its_first_vector_and_zeros_are_no_answer(tmp_path):
    vectors = {"a": [1, 0], "b": [0, 1], "c": [1, 0.1], "zero": [0, 0], "é": [1, -1], "x": [0, -1]}
    (path := tmp_path / "vectors").write_bytes(as_text(vectors, header=False) + b"x 0 1\nlast 0 -2\n")
    found = answer(VectorFile(path), read_questions("A B C E\u0301".encode(), "questions"))
    assert (found.outcomes, found.words) == ("c", ["é"])


@pytest.mark.filterwarnings("ignore:invalid value:RuntimeWarning:gensim")
def test_a_given_word_with_a_vector_of_zeros_earns_nothing(tmp_path):
    vectors = {f"filler{n}": -np.ones(24) for n in range(40)} | planted(10) | {"a0": np.zeros(24)}
    (questions := tmp_path / "questions").write_text(question_text(10))
    assert assert_counts_equal_gensims(vectors, questions, tmp_path) == {"c": 72, "w": 18}


def test_of_equally_near_words_the_first_in_the_file_is_the_answer(tmp_path):
    filler = b"".join(b"w%d -1 -1\n" % n for n in range(2100))
    (path := tmp_path / "vectors").write_bytes(b"a 1 0\nb 0 1\nc 1 0\nx 0 2\ny 0 2\n" + filler + b"z 0 2\n")
    assert answer(VectorFile(path), read_questions(b"a b c z", "questions")).words == ["x"]
