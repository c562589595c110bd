"""Simulated vectors and texts for the analogy check."""

from itertools import permutations
from random import Random

import numpy as np


def question_text(pairs, section="pairs"):
    """Every ordering of two of the pairs (a0, b0), (a1, b1), …"""
    return f": {section}\n" + "".join(f"a{i} b{i} a{j} b{j}\n" for i, j in permutations(range(pairs), 2))


def planted(pairs, spoilt=(), dimensions=24):
    """Vectors in which each b is its a plus one direction, but for the spoilt pairs."""
    random = np.random.default_rng(0)
    direction, vectors = random.normal(size=dimensions), {}
    for n in range(pairs):
        base = random.normal(size=dimensions)
        vectors |= {f"a{n}": base, f"b{n}": -base - direction if n in spoilt else base + direction}
    return vectors


def as_text(vectors, header=True):
    lines = [f"{len(vectors)} {len(next(iter(vectors.values())))}"] * header
    lines += [" ".join([word, *(f"{number:.6f}" for number in row)]) for word, row in vectors.items()]
    return "\n".join([*lines, ""]).encode()


def as_binary(vectors, end=b"\n"):
    records = (word.encode() + b" " + np.asarray(row, "<f4").tobytes() + end for word, row in vectors.items())
    return as_text(vectors).partition(b"\n")[0] + b"\n" + b"".join(records)


def sentences(count, pairs, seed):
    """A word stands among words of its pair's topic and of its side, so analogies can be learnt."""
    random = Random(seed)
    for _ in range(count):
        pair, side = random.randrange(pairs), random.choice("ab")
        near = [f"topic{pair}x{random.randrange(3)}", f"side{side}{random.randrange(6)}"]
        yield " ".join([near[0], f"{side}{pair}", near[1]])
