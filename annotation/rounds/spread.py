"""Who codes which unit, and in what order. Nothing here touches the database."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import cycle, permutations
from random import Random
from typing import NamedTuple

from annotation.models import Assignment
from annotation.rounds.options import Design
from assay.errors import InputError

# A retest within a round comes at least this many units after the first coding.
RETEST_GAP = 20
_POOL_BLOCK = 50


class Turn(NamedTuple):
    unit: int
    kind: str = Assignment.Kind.REGULAR
    for_all: bool = False


def spread(design: Design, units: Sequence[int], coders: Sequence[int], rng: Random) -> dict[int, list[Turn]]:
    """Each coder's turns, in their own random order. In a first-come round they start with none."""
    per_unit = design.coders_per_unit or 1
    if per_unit > len(coders):
        raise InputError(
            f"{per_unit} coders for each unit need at least {per_unit} coders, not {len(coders)}."
        )
    if design.kind == "first_come":
        return {coder: [] for coder in coders}
    if design.kind == "shared" and len(coders) < 2:
        raise InputError("Sharing units needs at least two coders.")
    shared = len(units) if design.kind == "all" else design.shared_units or 0
    if shared > len(units):
        raise InputError(f"{shared:,} units cannot be shared, since the round has only {len(units):,}.")
    if design.kind == "rotation" and len(units) * per_unit < len(coders):
        raise InputError("There are too few units to give every coder one. Add units or choose fewer coders.")
    order = shuffled(units, rng)
    turns = {coder: [Turn(unit, for_all=True) for unit in order[:shared]] for coder in coders}
    rest = order[shared:]
    for unit, team in zip(rest, cycle(_teams(coders, per_unit, len(rest), rng))):
        for coder in team:
            turns[coder].append(Turn(unit))
    return {coder: shuffled(own, rng) for coder, own in turns.items()}


def shuffled[Item](items: Collection[Item], rng: Random) -> list[Item]:
    return rng.sample(list(items), len(items))


def _teams(coders: Sequence[int], size: int, needed: int, rng: Random) -> list[list[int]]:
    """Teams in which loads never differ by more than one, and pairs meet about equally often."""
    load: Counter[int] = Counter()
    met: Counter[tuple[int, int]] = Counter()
    teams = []
    # After a multiple of the number of coders all loads are equal, so the list can repeat.
    for _ in range(min(needed, len(coders) * min(12 * max(len(coders) - 1, 1), 60))):
        team: list[int] = []
        familiar = dict.fromkeys(shuffled(coders, rng), 0)
        for _ in range(size):
            chosen = min(familiar, key=lambda coder: (load[coder], familiar[coder]))
            del familiar[chosen]
            team.append(chosen)
            for coder in familiar:
                familiar[coder] += met[chosen, coder]
        load.update(team)
        met.update(permutations(team, 2))
        teams.append(team)
    return teams


def pool_order(units: Sequence[int], per_unit: int, rng: Random) -> list[Turn]:
    """A unit's places lie near each other, so overlap builds from the start, but coders' orders differ."""
    order = shuffled(units, rng)
    blocks = (order[start : start + _POOL_BLOCK] for start in range(0, len(order), _POOL_BLOCK))
    return [Turn(unit) for block in blocks for unit in shuffled(block * per_unit, rng)]


def with_own_retests(turns: Sequence[Turn], count: int, rng: Random) -> list[Turn]:
    """The turns, with `count` of them coming a second time, well after the first."""
    gap = max(RETEST_GAP, len(turns) // 4)
    early = [place for place, turn in enumerate(turns[:-gap]) if turn.kind == Assignment.Kind.REGULAR]
    if count > len(early):
        raise InputError(
            f"A coder with {len(turns):,} units can get at most {len(early):,} of them again, since a retest "
            f"comes at least {gap:,} units after the first coding."
        )
    again = [
        (rng.uniform(place + gap, len(turns)), Turn(turns[place].unit, Assignment.Kind.RETEST))
        for place in rng.sample(early, count)
    ]
    return [turn for _, turn in sorted([*enumerate(turns), *again])]


def deal(
    turns: Sequence[Turn], loads: Mapping[int, int], barred: Collection[tuple[int, int]]
) -> dict[int | None, list[Turn]]:
    """Give each turn to the least loaded coder who is not barred from its unit, or else to None."""
    load = dict(loads)
    given: set[tuple[int, int | None]] = set()
    dealt: dict[int | None, list[Turn]] = {}
    for turn in turns:
        free = (c for c in load if (turn.unit, c) not in barred and (turn.unit, c) not in given)
        coder = min(free, key=load.__getitem__, default=None)
        dealt.setdefault(coder, []).append(turn)
        given.add((turn.unit, coder))
        if coder is not None:
            load[coder] += 1
    return dealt
