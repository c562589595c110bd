"""Answering "a is to b as c is to ?" by the word nearest to b - a + c, with a, b and c left out.

The file is read twice: for the questions' words, then for the candidates, a block at a time. Cosines are
linear in the unit vectors, so each distinct word is multiplied with a block once, and a question only adds.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from assay.analogies.options import Matching
from assay.analogies.questions import Question, word_key
from assay.analogies.results import CORRECT, SKIPPED, WRONG, Answers, Shape
from assay.analogies.vectors import Matrix, Record, VectorFile

Progress = Callable[[float], None]

_CANDIDATES = 2048
_BATCH = 4096
# This many rows of cosines stay in the processor's cache.
_ROWS = 48
# gensim gives up when the five nearest words are all spellings of a, b or c in another case.
_TRIES = 5


def check_file(file: VectorFile, progress: Progress = lambda share: None) -> Shape:
    """Reads every number, and refuses the first fault."""
    return file.shape(sum(len(file.matrix(block)) for block in _blocks(file.records(progress))))


def answer(
    file: VectorFile,
    questions: Sequence[Question],
    matching: Matching | None = None,
    progress: Progress = lambda share: None,
) -> Answers:
    matching = matching or Matching()
    keys = {word: word_key(word, matching.case_sensitive) for each in questions for word in each.words}
    known = _Vocabulary(file, set(keys.values()), matching, lambda share: progress(0.3 * share))
    lacking = [next((w for w in each.words if keys[w] not in known.numbers), "") for each in questions]
    asked = np.array(
        [
            [known.numbers[keys[word]] for word in each.words[:3]]
            for each, lacked in zip(questions, lacking, strict=True)
            if not lacked
        ]
    )
    found = iter(
        _nearest(file, known, asked, lambda share: progress(0.3 + 0.7 * share)) if len(asked) else []
    )
    words = [lacked or next(found) for lacked in lacking]
    outcomes = (
        SKIPPED
        if lacked
        else (WRONG, CORRECT)[word_key(word, matching.case_sensitive) == keys[each.words[3]]]
        for each, lacked, word in zip(questions, lacking, words, strict=True)
    )
    return Answers(
        shape=file.shape(known.in_file), matching=matching, outcomes="".join(outcomes), words=words
    )


class _Vocabulary:
    """The words that count, and among them every spelling of the words that the questions use."""

    def __init__(self, file: VectorFile, wanted: set[str], matching: Matching, progress: Progress) -> None:
        positions: dict[str, int] = {}
        spellings: dict[str, list[Record]] = {}
        self.in_file = 0
        for record in file.records(progress):
            self.in_file += 1
            if len(positions) < matching.vocabulary and (word := record[0]) not in positions:
                positions[word] = len(positions)
                if (key := word_key(word, matching.case_sensitive)) in wanted:
                    spellings.setdefault(key, []).append(record)
        self.words = list(positions)
        self.numbers = {key: number for number, key in enumerate(spellings)}
        # For each wanted word, its spellings. The first one stands for the word.
        self.spellings = list(spellings.values())
        self.positions = [[positions[record[0]] for record in records] for records in self.spellings]

    def candidates(self, file: VectorFile) -> Iterator[Record]:
        """Of a word that the file repeats, the first vector."""
        records = file.records()
        for word in self.words:
            yield next(record for record in records if record[0] == word)


class _Batch:
    """Questions with the best candidate so far for each."""

    def __init__(self, asked: NDArray[np.intp], vectors: Matrix, known: _Vocabulary) -> None:
        used, inverse = np.unique(asked, return_inverse=True)
        local = inverse.reshape(asked.shape)
        self.vectors, self.third = vectors[used], local[:, 2]
        self.pairs, pair_of = np.unique(local[:, :2], axis=0, return_inverse=True)
        self.pair_of = pair_of.ravel()
        self.own = np.array([(row, at) for row, word in enumerate(used) for at in known.positions[word]])
        self.best = np.full(len(asked), -np.inf, np.float32)
        self.nearest = np.full(len(asked), -1)

    def meet(self, candidates: Matrix, start: int) -> None:
        cosines = self.vectors @ candidates.T
        negated = -cosines
        rows, at = self.own[(self.own[:, 1] >= start) & (self.own[:, 1] < start + len(candidates))].T
        cosines[rows, at - start] = negated[rows, at - start] = -np.inf
        # A vector of zeros points nowhere.
        cosines[:, ~candidates.any(axis=1)] = -np.inf
        offsets = negated[self.pairs[:, 0]] + cosines[self.pairs[:, 1]]
        tops, values = np.empty_like(self.nearest), np.empty_like(self.best)
        for first in range(0, len(tops), _ROWS):
            part = slice(first, first + _ROWS)
            sums = offsets[self.pair_of[part]]
            sums += cosines[self.third[part]]
            tops[part] = top = sums.argmax(axis=1)
            values[part] = sums[np.arange(len(top)), top]
        better = values > self.best
        self.best[better], self.nearest[better] = values[better], tops[better] + start


def _nearest(file: VectorFile, known: _Vocabulary, asked: NDArray[np.intp], progress: Progress) -> list[str]:
    vectors = _unit(file.matrix([records[0] for records in known.spellings]))
    batches = [_Batch(asked[at : at + _BATCH], vectors, known) for at in range(0, len(asked), _BATCH)]
    for number, block in enumerate(_blocks(known.candidates(file))):
        progress(number * _CANDIDATES / len(known.words))
        candidates = _unit(file.matrix(block))
        for batch in batches:
            batch.meet(candidates, number * _CANDIDATES)
    words = [known.words[at] if at >= 0 else "" for batch in batches for at in batch.nearest]
    best = np.concatenate([batch.best for batch in batches])
    others = [records[1:] for records in known.spellings]
    crowded = np.array([len(records) for records in others])[asked].sum(axis=1) >= _TRIES
    other_vectors = {
        word: _unit(file.matrix(others[word])) for word in np.unique(asked[crowded]) if others[word]
    }
    for at in np.flatnonzero(crowded):
        a, b, c = asked[at]
        spelt = [word for word in dict.fromkeys((a, b, c)) if others[word]]
        sums = np.vstack([other_vectors[word] for word in spelt]) @ (vectors[b] - vectors[a] + vectors[c])
        if np.count_nonzero(sums > best[at]) >= _TRIES:
            words[at] = [record[0] for word in spelt for record in others[word]][
                np.argsort(-sums)[_TRIES - 1]
            ]
    # Two of the three words alone often lead to the fourth, which is no credit to the model.
    zeros = np.flatnonzero(np.logical_not(vectors.any(axis=1)))
    for at in np.flatnonzero(np.isin(asked, zeros).any(axis=1)):
        words[at] = ""
    return words


def _blocks(records: Iterator[Record]) -> Iterator[list[Record]]:
    while block := list(islice(records, _CANDIDATES)):
        yield block


def _unit(rows: Matrix) -> Matrix:
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float64))
    return np.asarray(rows / np.where(lengths > 0, lengths, 1)[:, None], np.float32)
