"""Names that users need not choose."""

from collections.abc import Collection
from itertools import count


def free_name(name: str, taken: Collection[str]) -> str:
    """The name itself, or else the first of “name (2)”, “name (3)” and so on that is not taken."""
    return next(each for n in count(1) if (each := f"{name} ({n})" if n > 1 else name) not in taken)
