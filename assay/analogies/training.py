"""One Word2Vec model for each group of texts. This alone needs gensim."""

import unicodedata
from array import array
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import numpy as np
from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec
from gensim.models.word2vec import MAX_WORDS_IN_BATCH

from assay.analogies.options import Training
from assay.analogies.vectors import write_vectors
from assay.errors import InputError


class _Separators(dict[int, str]):
    """For `str.translate`. Unlike the pattern \\w, it keeps the vowel marks of scripts such as Devanagari."""

    def __missing__(self, code: int) -> str:
        kind = unicodedata.category(chr(code))
        self[code] = " " if kind[0] in "PSZ" or kind in ("Cc", "Cs") else chr(code)
        return self[code]


# A zero-width space parts words. Soft hyphens, and marks of direction or byte order, belong to none.
_SEPARATORS = _Separators({0x200B: " "} | dict.fromkeys([0xAD, 0x200E, 0x200F, 0x2060, 0xFEFF], ""))


def tokenise(text: str) -> list[str]:
    return unicodedata.normalize("NFC", text.lower()).translate(_SEPARATORS).split()


@dataclass
class _Group:
    """Its tokens wait in a file that all groups share, a line for each text."""

    spool: IO[bytes]
    offsets: array[int] = field(default_factory=lambda: array("q"))
    tokens: int = 0

    def add(self, tokens: list[str]) -> None:
        self.tokens += len(tokens)
        # gensim would drop the rest of a longer text.
        for start in range(0, len(tokens), MAX_WORDS_IN_BATCH):
            self.offsets.append(self.spool.tell())
            self.spool.write(" ".join(tokens[start : start + MAX_WORDS_IN_BATCH]).encode() + b"\n")


@dataclass(frozen=True)
class _Draw:
    """A group's texts in a seed's random order, up to an exact number of tokens."""

    group: _Group
    tokens: int
    seed: int

    def __iter__(self) -> Iterator[list[str]]:
        left = self.tokens
        for offset in np.random.default_rng(self.seed).permutation(self.group.offsets):
            self.group.spool.seek(offset)
            yield (tokens := self.group.spool.readline().decode().split()[:left])
            if not (left := left - len(tokens)):
                return


class _EachEpoch(CallbackAny2Vec):  # type: ignore[misc]
    def __init__(self, epochs: int, progress: Callable[[float], None]) -> None:
        self.done, self.epochs, self.progress = 0, epochs, progress

    def on_epoch_end(self, model: Word2Vec) -> None:
        self.done += 1
        self.progress(self.done / self.epochs)


@dataclass(frozen=True)
class Trained:
    group: str
    tokens: int
    # The tokens that the group has, before any cut.
    available: int
    # The size of its vocabulary, under the first seed.
    words: int
    # A file of vectors for each seed.
    files: list[Path]


def train_groups(
    texts: Iterable[tuple[str, str]],
    training: Training,
    folder: Path,
    progress: Callable[[float], None] = lambda share: None,
) -> list[Trained]:
    """`texts` gives (group, text). The vectors are written into `folder`."""
    with (folder / "tokens").open("w+b") as spool:
        groups = _gather(texts, spool)
        smallest = min(group.tokens for group in groups.values())
        each_epoch = _EachEpoch(len(groups) * training.seeds * training.epochs, progress)
        trained = []
        for number, (name, group) in enumerate(sorted(groups.items())):
            tokens = smallest if training.equal_size else group.tokens
            files = [folder / f"{number}-{seed}.bin" for seed in range(training.seeds)]
            words = [
                _train(name, _Draw(group, tokens, seed), training, each_epoch, path)
                for seed, path in enumerate(files, training.seed)
            ]
            trained.append(Trained(name, tokens, group.tokens, words[0], files))
    return trained


def _gather(texts: Iterable[tuple[str, str]], spool: IO[bytes]) -> dict[str, _Group]:
    groups: dict[str, _Group] = {}
    for name, text in texts:
        groups.setdefault(name, _Group(spool)).add(tokenise(text))
    if empty := [name for name, group in groups.items() if not group.tokens]:
        raise InputError(f"The texts of “{empty[0]}” have no words. Leave that group out.")
    return groups


def _train(name: str, draw: _Draw, training: Training, each_epoch: _EachEpoch, path: Path) -> int:
    model = Word2Vec(
        vector_size=training.dimensions,
        window=training.window,
        min_count=training.min_count,
        sg=int(training.algorithm == "skip-gram"),
        seed=draw.seed,
        # With more threads, one seed would not give the same vectors twice.
        workers=1,
    )
    model.build_vocab(draw)
    if not len(model.wv):
        raise InputError(
            f"No word occurs {training.min_count} times in the {draw.tokens:,} tokens taken from “{name}”. "
            "Leave the smallest group out, or lower the minimum count."
        )
    model.train(draw, total_examples=model.corpus_count, epochs=training.epochs, callbacks=[each_epoch])
    write_vectors(path, model.wv.index_to_key, model.wv.vectors)
    return len(model.wv)
