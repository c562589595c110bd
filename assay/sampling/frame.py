"""The units that a sample can be drawn from, and their strata."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from assay.errors import InputError

MAX_STRATA = 500
_OUTSIDE = -1


@dataclass(frozen=True)
class Frame:
    """Units are known by their place in the corpus. `strata` indexes `names`, or is -1 outside the frame."""

    strata: NDArray[np.int16]
    names: list[str]

    @classmethod
    def of(cls, labels: Sequence[str]) -> Self:
        names = sorted(set(labels))
        if len(names) > MAX_STRATA:
            raise InputError(f"That makes {len(names):,} strata. At most {MAX_STRATA} are possible.")
        numbers = {name: number for number, name in enumerate(names)}
        return cls(np.fromiter(map(numbers.__getitem__, labels), np.int16, len(labels)), names)

    def without(self, excluded: NDArray[np.bool_]) -> Self:
        return type(self)(np.where(excluded, _OUTSIDE, self.strata).astype(np.int16), self.names)

    def counts(self, places: NDArray[np.intp] | None = None) -> dict[str, int]:
        strata = self.strata if places is None else self.strata[places]
        counts = np.bincount(strata[strata != _OUTSIDE], minlength=len(self.names))
        return {name: int(count) for name, count in zip(self.names, counts, strict=True) if count}

    def draw(self, sizes: Mapping[str, int], seed: int) -> NDArray[np.intp]:
        """A simple random sample from each stratum. With the same seed, a larger one holds a smaller one."""
        # NumPy keeps a bit generator's raw stream the same in all versions, unlike `Generator`'s methods.
        lots = np.random.PCG64(seed).random_raw(len(self.strata))
        order = np.lexsort((lots, self.strata))
        starts = np.searchsorted(self.strata[order], np.arange(len(self.names)))
        parts = [
            order[start : start + sizes.get(name, 0)] for name, start in zip(self.names, starts, strict=True)
        ]
        return np.sort(np.concatenate(parts))

    def to_bytes(self) -> bytes:
        packed = io.BytesIO()
        np.savez_compressed(packed, strata=self.strata, names=np.array(json.dumps(self.names)))
        return packed.getvalue()

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        with np.load(io.BytesIO(packed)) as arrays:
            return cls(arrays["strata"], json.loads(arrays["names"].item()))
