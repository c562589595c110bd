"""Files of word vectors, read as a stream so that their size does not matter."""

import gzip
import re
import zlib
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from io import BufferedIOBase, BufferedReader, FileIO, RawIOBase
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from assay.analogies.options import MAX_DIMENSIONS, MAX_WORDS
from assay.analogies.results import Shape
from assay.errors import InputError
from assay.tables.limits import MAX_PACKING_RATIO, SMALL_UNPACKED_BYTES

Matrix = NDArray[np.float32]
# A word, its numbers as the file has them, and its line or offset.
Record = tuple[str, bytes, int]

_MAX_WORD = 2000
_MAX_LINE = _MAX_WORD + 32 * MAX_DIMENSIONS
_READ_BYTES = 2**20
_REPORT_EVERY = 8192
_IN_NUMBERS = b"0123456789.eE+- "
_HEADER = re.compile(rb"\s*(\d{1,18})\s+(\d{1,18})\s*")
_NUMBER = re.compile(rb"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_REFUSED = {
    b"\x80": "is a pickle, which could run code and is never opened. In gensim, use save_word2vec_format",
    b"\xba\x16\x4f\x2f": "is a whole fastText model. Use its .vec file",
    b"PK\x03\x04": "is a zip archive. Unpack it, and use the file of vectors in it",
    b"BZh91AY&SY": "is packed with bzip2. Unpack it, or use gzip",
    b"\xfd7zXZ": "is packed with xz. Unpack it, or use gzip",
    b"\x93NUMPY": "is a NumPy array, which has no words. In gensim, use save_word2vec_format",
    BOM_UTF16_LE: "is UTF-16 text. Save it as UTF-8",
    BOM_UTF16_BE: "is UTF-16 text. Save it as UTF-8",
}


class _Unpacked(RawIOBase):
    """Real vectors pack to about a third. A small file must not keep a worker busy for hours."""

    def __init__(self, packed: BinaryIO, size: int, name: str) -> None:
        self._file, self._name = gzip.GzipFile(fileobj=packed), name
        self._left = max(MAX_PACKING_RATIO * size, SMALL_UNPACKED_BYTES)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._left -= (count := self._file.readinto(buffer))
        if self._left < 0:
            raise InputError(f"{self._name} unpacks to over {MAX_PACKING_RATIO} times its size, the limit.")
        return count


class VectorFile:
    """word2vec text or binary, fastText .vec or GloVe, gzipped or not. The content says which."""

    def __init__(self, path: Path, name: str | None = None) -> None:
        self.path, self.name = path, name or path.name
        with self._open() as (file, _):
            start, is_gzipped = file.read(2 * _MAX_LINE), isinstance(file.raw, _Unpacked)
        for magic, what in _REFUSED.items():
            if start.startswith(magic):
                raise InputError(f"{self.name} {what}.")
        if start.startswith((b"ustar\0", b"ustar  \0"), 257):
            raise InputError(f"{self.name} is a tar archive. Unpack it, and use the file of vectors in it.")
        self._skip = len(BOM_UTF8) * start.startswith(BOM_UTF8)
        first, _, rest = start[self._skip :].lstrip().partition(b"\n")
        if b"\r" in first.rstrip():
            raise InputError(
                f"{self.name}, line 1: lines end in CR alone. Save it with LF or CRLF line ends."
            )
        header = _HEADER.fullmatch(first)
        self.declared = int(header[1]) if header else None
        self.dimensions = int(header[2]) if header else len(first.split()) - 1
        if not 2 <= self.dimensions <= MAX_DIMENSIONS or (self.declared or 0) > MAX_WORDS:
            raise InputError(
                f"{self.name}, line 1: this is neither “WORDS DIMENSIONS” nor a word and its numbers, with "
                f"spaces between. A file can have {MAX_WORDS:,} words of 2 to {MAX_DIMENSIONS:,} dimensions."
            )
        if header:
            self._skip = len(start) - len(rest)
        self._first_line = start[: self._skip].count(b"\n") + 1
        self.is_binary = bool(header) and _is_binary(rest, self.dimensions)
        self.extension = ("bin" if self.is_binary else "txt") + ".gz" * is_gzipped

    def shape(self, words: int) -> Shape:
        if self.is_binary:
            return Shape(format="word2vec binary", words=words, dimensions=self.dimensions)
        return Shape(
            format="word2vec text" if self.declared else "GloVe", words=words, dimensions=self.dimensions
        )

    def records(self, progress: Callable[[float], None] = lambda share: None) -> Iterator[Record]:
        """Whoever reads them to the end knows that the file is whole."""
        count, place = 0, self._skip if self.is_binary else 1
        with self._open() as (file, share_read):
            file.read(self._skip)
            for record in self._binary(file) if self.is_binary else self._text(file):
                place = record[2]
                if count == self.declared:
                    raise self._fault(place, f"the first line promises {count:,} words, but more follow")
                count += 1
                if not count % _REPORT_EVERY:
                    progress(share_read())
                yield record
        if count < (self.declared or 1):
            raise self._fault(place, f"the file is cut off after {count:,} of {self.declared or 1:,} words")

    def matrix(self, records: Sequence[Record]) -> Matrix:
        numbers = [record[1] for record in records]
        if self.is_binary:
            rows = np.frombuffer(b"".join(numbers), "<f4").reshape(len(records), self.dimensions)
        else:
            try:
                rows = np.loadtxt(numbers, np.float32, delimiter=" ", comments=None, ndmin=2)
            except ValueError:
                for word, text, line in records:
                    self._split(word.encode() + b" " + text, line)
                raise
        if not (finite := np.isfinite(rows).all(axis=1)).all():
            word, _, place = records[int(finite.argmin())]
            raise self._fault(place, f"the vector of “{word:.40}” holds something that is no finite number")
        return rows

    @contextmanager
    def _open(self) -> Iterator[tuple[BufferedReader[Any], Callable[[], float]]]:
        size = self.path.stat().st_size
        if not size:
            raise InputError(f"{self.name} is empty.")
        with BufferedReader(FileIO(self.path), _READ_BYTES) as raw:
            packed = raw.peek().startswith(b"\x1f\x8b")
            file: BufferedReader[Any] = (
                BufferedReader(_Unpacked(raw, size, self.name), _READ_BYTES) if packed else raw
            )
            try:
                yield file, lambda: raw.tell() / size
            except EOFError, zlib.error, gzip.BadGzipFile:
                raise InputError(
                    f"{self.name}, offset {raw.tell():,}: the gzip data is cut off or damaged by here."
                ) from None

    def _text(self, file: BufferedIOBase) -> Iterator[Record]:
        spaces = self.dimensions - 1
        for number, line in enumerate(iter(partial(file.readline, _MAX_LINE), b""), self._first_line):
            if len(line) == _MAX_LINE or number > MAX_WORDS + 1:
                raise self._fault(number, f"the limit is {MAX_WORDS:,} lines of {_MAX_LINE:,} bytes")
            word, _, numbers = line.rstrip().partition(b" ")
            if not word or numbers.count(b" ") != spaces or b"  " in numbers or _has_strays(numbers):
                if line.isspace():
                    continue
                word, numbers = self._split(line, number)
            yield self._word(word, number), numbers, number

    def _split(self, line: bytes, number: int) -> tuple[bytes, bytes]:
        """A line with tabs, extra spaces or, as in one of GloVe's files, spaces inside its word."""
        parts = line.split()
        word, numbers = parts[: -self.dimensions], parts[-self.dimensions :]
        # Texts that were split at single spaces give a model the empty word.
        is_empty_word = line.startswith(b" ") and len(parts) == self.dimensions
        if not (word or is_empty_word) or any(map(_NUMBER.fullmatch, word[1:])):
            raise self._fault(
                number, f"expected a word and {self.dimensions} numbers, but found {len(parts) - 1} after it"
            )
        for text in numbers:
            if not _NUMBER.fullmatch(text):
                raise self._fault(number, f"“{text.decode(errors='replace'):.40}” is not a number")
        return b" ".join(word), b" ".join(numbers)

    def _binary(self, file: BufferedIOBase) -> Iterator[Record]:
        width, offset, held = 4 * self.dimensions, self._skip, b""
        while more := file.read(_READ_BYTES):
            held, at = held + more, 0
            while 0 <= (space := held.find(b" ", at, at + _MAX_WORD)) < len(held) - width:
                end = space + 1 + width
                yield (
                    self._word(held[at:space].lstrip(b"\n"), offset + at),
                    held[space + 1 : end],
                    offset + at,
                )
                at = end
            offset, held = offset + at, held[at:]
            if len(held) > _MAX_WORD + width:
                raise self._fault(offset, "no word starts here, so the file is damaged")
        if held.strip():
            raise self._fault(offset, "the file is cut off inside the vector that starts here")

    def _word(self, word: bytes, place: int) -> str:
        if len(word) > _MAX_WORD:
            raise self._fault(place, f"a word can have at most {_MAX_WORD:,} bytes")
        try:
            return word.decode()
        except UnicodeDecodeError:
            raise self._fault(
                place, "the word is not UTF-8: the file is damaged, or in another encoding"
            ) from None

    def _fault(self, place: int, cause: str) -> InputError:
        return InputError(f"{self.name}, {'offset' if self.is_binary else 'line'} {place:,}: {cause}.")


def _has_strays(numbers: bytes) -> bool:
    return bool(numbers.translate(None, _IN_NUMBERS))


def _is_binary(body: bytes, dimensions: int) -> bool:
    """Both kinds start with the same header. A faulty text file must still be read as text."""
    numbers = body.lstrip().partition(b"\n")[0].split()[1:]
    if len(numbers) == dimensions and all(map(_NUMBER.fullmatch, numbers)):
        return False
    return bool(_CONTROL.search(body)) or not body.partition(b" ")[2][: 4 * dimensions].isascii()


def write_vectors(path: Path, words: Sequence[str], rows: NDArray[np.floating]) -> None:
    """In word2vec's binary format."""
    with path.open("wb") as file:
        file.write(f"{len(words)} {rows.shape[1]}\n".encode())
        for word, row in zip(words, rows.astype("<f4", copy=False), strict=True):
            file.write(word.encode() + b" " + row.tobytes() + b"\n")
