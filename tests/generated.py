"""Generated texts and simulated answers, as tables. Unit number 1 has the id u1."""

from typing import NamedTuple

import numpy as np
import pandas as pd

WORDS = 30


class Size(NamedTuple):
    units: int
    coded: int
    coders: int
    variables: int = 3
    runs: int = 2


_KINDS = [
    ("relevant", "binary", ["0", "1"]),
    ("topic", "nominal", ["jobs", "prices", "trade", "tax", "debt"]),
    ("tone", "ordinal", ["-1", "0", "1"]),
    ("actor", "nominal", list("abcdefgh")),
]


def variables(size):
    """The name, type and codes of each."""
    for at in range(size.variables):
        turn, (name, kind, codes) = at // len(_KINDS), _KINDS[at % len(_KINDS)]
        yield f"{name}{turn or ''}", kind, codes


def codebook(size):
    return {
        "variables": [
            {"name": name, "type": kind, "categories": [{"code": code} for code in codes]}
            for name, kind, codes in variables(size)
        ]
    }


def texts(count):
    random = np.random.default_rng(0)
    letters = list("abcdefghijklmnopqrsté")
    words = np.array(["".join(random.choice(letters, n)) for n in random.integers(2, 10, 5000)], dtype=object)
    columns = {
        "text": list(map(" ".join, words[random.integers(len(words), size=(count, WORDS))].tolist())),
        "outlet": [f"Outlet {n % 7}" for n in range(count)],
        "shares": random.integers(1000, size=count),
    }
    return pd.DataFrame(columns, pd.Index([f"u{n}" for n in range(1, count + 1)], name="id"))


def answers(numbers, size, seed):
    """A row for each of these unit numbers: the unit's true answers, with a guess for 5% to 25% of them."""
    slips, columns = np.random.default_rng(seed), {}
    for at, (name, _, codes) in enumerate(variables(size)):
        truth = np.random.default_rng([1, at]).integers(len(codes), size=size.units + 1)[numbers]
        guessed = slips.random(len(numbers)) < 0.05 + 0.2 * at / size.variables
        chosen = np.where(guessed, slips.integers(len(codes), size=len(numbers)), truth)
        columns[name] = np.array(codes, dtype=object)[chosen]
    return pd.DataFrame(columns, dtype=object)


def codings(numbers, size):
    """Every coder's answers to these units."""
    names = [[f"u{n}" for n in numbers], [f"coder-{n}" for n in range(1, size.coders + 1)]]
    index = pd.MultiIndex.from_product(names, names=["id", "coder"])
    return answers(np.repeat(numbers, size.coders), size, seed=0).set_index(index)
