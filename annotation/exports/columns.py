"""The columns that an export has beside the variables, and how an import finds them again."""

from collections.abc import Collection, Iterable

ROUND_COLUMNS = ("purpose", "retest_of")
# Of a coding, in the long layout.
DETAILS = (
    *("comment", "flagged", "active_seconds", "saved_at", "position"),
    *("revision", "counts", "independent", "late"),
)


def own_names(own: Iterable[str], users: Collection[str]) -> dict[str, str]:
    """Users' columns keep their names. One of ours that would clash gets underscores until it is longest."""
    longest = {_stem(name): len(name) for name in sorted(users, key=len)}
    return {name: name.ljust(longest.get(name, 0) + 1, "_") for name in own}


def find_own(own: Iterable[str], columns: Collection[str]) -> dict[str, str]:
    """The reverse of `own_names`, for those that are there."""
    longest = {_stem(name): name for name in sorted(columns, key=len)}
    return {name: longest[name] for name in own if name in longest}


def _stem(name: str) -> str:
    return name.strip().casefold().rstrip("_")
