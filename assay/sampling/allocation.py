"""How many units each stratum gets."""

import heapq
from collections.abc import Mapping
from typing import Literal

from assay.errors import InputError

Allocation = Literal["proportional", "equal"]

# An interval needs the variance within each stratum, and that takes two units.
FEWEST = 2


def allocate(
    strata: Mapping[str, int], size: int, allocation: Allocation, drawn: Mapping[str, int] | None = None
) -> dict[str, int]:
    """Share out `size` units by Sainte-Laguë's rule. No stratum falls below what is already `drawn`."""
    sizes = {name: max(min(FEWEST, count), (drawn or {}).get(name, 0)) for name, count in strata.items()}
    if size > (available := sum(strata.values())):
        raise InputError(f"A sample of {size:,} is not possible: only {available:,} units can be drawn.")
    if len(strata) == 1:
        return dict.fromkeys(strata, size)
    if size < (least := sum(sizes.values())):
        raise InputError(f"These {len(strata)} strata need at least {least:,} units, {FEWEST} from each.")

    def claim(name: str) -> tuple[float, str]:
        weight = strata[name] if allocation == "proportional" else 1
        return (sizes[name] + 0.5) / weight, name

    claims = [claim(name) for name in strata if sizes[name] < strata[name]]
    heapq.heapify(claims)
    for _ in range(size - least):
        _, name = heapq.heappop(claims)
        sizes[name] += 1
        if sizes[name] < strata[name]:
            heapq.heappush(claims, claim(name))
    return sizes


def check_sizes(strata: Mapping[str, int], sizes: Mapping[str, int]) -> dict[str, int]:
    """Sizes that the user chose. A stratum left out could not be weighted back to the corpus."""
    if unknown := sizes.keys() - strata.keys():
        raise InputError(f"There is no stratum “{min(unknown)}”. The strata are: {', '.join(strata)}.")
    for name, count in strata.items():
        if not min(FEWEST, count) <= sizes.get(name, 0) <= count:
            raise InputError(f"The stratum “{name}” needs a size from {min(FEWEST, count)} to {count:,}.")
    return dict(sizes)
