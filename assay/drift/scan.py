"""The one test behind every alert: is an event more frequent in a stretch than in all that came before?"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, xlogy

from assay.arrays import Floats, Integers, Mask
from assay.drift.results import LOOK_EVERY, Series

MAX_BLOCKS = 40
BLOCKS_PER_POINT = 3


def critical_z(rate: float, *, sequences: int, looks: int) -> float:
    """Bonferroni's bound over the sequences and every stretch between two looks."""
    stretches = max(looks * (looks - 1) // 2, 1)
    return float(-ndtri(rate / (max(sequences, 1) * stretches)))


def signed_root(events_before: Floats, before: Floats, events_during: Floats, during: Floats) -> Floats:
    """The root of the G statistic of a 2 x 2 table, positive for a rise.

    With Yates' correction its tails stay close to those of Fisher's exact test, even for rare events,
    where a plain z test raises far too many alarms.
    """

    def fit(events: Floats, units: Floats) -> Floats:
        return np.asarray(xlogy(events, events) + xlogy(units - events, units - events) - xlogy(units, units))

    events, units = events_before + events_during, before + during
    excess = events_during - events * during / np.maximum(units, 1)
    correction = excess.clip(-0.5, 0.5)
    gain = (
        fit(events_before + correction, before) + fit(events_during - correction, during) - fit(events, units)
    )
    return np.asarray(np.sign(excess) * np.sqrt(2 * gain.clip(0)))


@dataclass(frozen=True)
class Stretch:
    """A part of one coder's sequence, with the rows of the codings before, during and after it."""

    coder: int
    z: float
    first: int
    last: int
    before: Integers
    during: Integers
    after: Integers


class Sequences:
    """Each coder's codings in order, cut into blocks. Codings since the coder's last look are in none."""

    def __init__(self, coder: Integers, position: Floats) -> None:
        self.coder = coder
        self.lengths = np.bincount(coder)
        self._order = np.lexsort((position, coder))
        self.rows = np.split(self._order, np.cumsum(self.lengths)[:-1])
        self.looks = self.lengths // LOOK_EVERY
        self.block_size = LOOK_EVERY * np.maximum(-(-self.looks // MAX_BLOCKS), 1)
        self.blocks = -(-self.looks * LOOK_EVERY // self.block_size)
        self._width = int(self.blocks.max()) + 1
        cells = []
        for index, rows in enumerate(self.rows):
            block = np.arange(len(rows)) // self.block_size[index]
            block[self.looks[index] * LOOK_EVERY :] = self._width - 1
            cells.append(index * self._width + block)
        self._cells, self._cell_starts = np.unique(np.concatenate(cells), return_index=True)
        starts, ends = np.triu_indices(self._width, 1)
        self._starts, self._ends = starts[starts > 0], ends[starts > 0]

    def edge(self, coder: int, blocks: int) -> int:
        """How many units the coder's first blocks hold."""
        return int(min(blocks * self.block_size[coder], self.looks[coder] * LOOK_EVERY))

    def totals(self, values: Mask | Floats) -> Floats:
        """Running sums, as coders x block edges."""
        sums: Floats = np.zeros(len(self.rows) * self._width)
        # Summing runs of sorted values is several times faster than a weighted count.
        kind = np.int32 if values.dtype == bool else np.float64
        sums[self._cells] = np.add.reduceat(values[self._order], self._cell_starts, dtype=kind)
        sums = sums.reshape(-1, self._width)
        return np.asarray(sums.cumsum(axis=1) - sums, dtype=float)

    def changes(self, events: Floats, units: Floats, critical: float, *, two_sided: bool) -> list[Stretch]:
        """From running sums, each coder's most changed stretch if it passes `critical`, strongest first."""
        starts, ends = self._starts, self._ends
        if not len(starts):
            return []
        events_before, before = events[:, starts], units[:, starts]
        z = signed_root(events_before, before, events[:, ends] - events_before, units[:, ends] - before)
        if two_sided:
            z = np.abs(z)
        found = []
        for coder in np.flatnonzero(z.max(axis=1) > critical).tolist():
            best = z[coder].argmax()
            start, end = self.edge(coder, starts[best]), self.edge(coder, ends[best])
            before_rows, during, after = np.split(self.rows[coder], [start, end])
            found.append(Stretch(coder, float(z[coder, best]), start + 1, end, before_rows, during, after))
        return sorted(found, key=lambda stretch: -stretch.z)

    def series(self, events: Floats, units: Floats) -> list[Series]:
        """From running sums, each coder's moving share."""
        since = np.maximum(np.arange(1, self._width) - BLOCKS_PER_POINT, 0)
        counted = units[:, 1:] - units[:, since]
        shares = ((events[:, 1:] - events[:, since]) / np.maximum(counted, 1)).round(3)
        points = np.where(counted > 0, shares, np.array(None))
        return [row[:blocks].tolist() for row, blocks in zip(points, self.blocks, strict=True)]
