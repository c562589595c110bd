"""Codings frames from short notation, from tables, and at random."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from assay.codebook import Variable
from assay.reliability.detail import variable_detail

LEVELS = ["nominal", "ordinal", "interval", "ratio"]
FIVE_POINTS = st.integers(0, 4)


def variable(kind="nominal", codes="12345", name="v", **more):
    categories = [] if kind in ("interval", "ratio") else [{"code": code} for code in codes]
    return Variable(name=name, type=kind, categories=categories, **more)


def codings(**columns):
    """Each variable is a list of coders, and each coder a list of answers."""
    first = next(iter(columns.values()))
    keys = [(f"u{unit:04}", f"c{coder}") for coder in range(len(first)) for unit in range(len(first[0]))]
    index = pd.MultiIndex.from_tuples(keys, names=["unit", "coder"])
    return pd.DataFrame(
        {
            name: pd.Series([answer for coder in coders for answer in coder], index, dtype=object)
            for name, coders in columns.items()
        }
    )


def notation(text):
    """“1,2,- / 1,1,2” is two coders and three units."""
    coders = [coder.strip().split(",") for coder in text.split("/")]
    return codings(v=[[None if answer == "-" else answer for answer in coder] for coder in coders])


def from_table(table, kind="nominal"):
    """A units x coders array of the numbers 0 to 4, with NaN for not coded."""
    spell = float if kind in ("interval", "ratio") else lambda number: str(int(number))
    cells = [[None if np.isnan(number) else spell(number) for number in coder] for coder in table.T]
    return codings(v=cells), variable(kind, "01234")


def detail_of(table, kind="nominal", **options):
    frame, found = from_table(np.asarray(table, dtype=float), kind)
    return variable_detail(frame, [found], "v", **options)


def simulated(units, coders, shares=(0.5, 0.5), right=0.9, seed=0):
    """True alpha is `right` squared."""
    rng = np.random.default_rng(seed)
    truth, slips = (rng.choice(len(shares), (units, width), p=shares) for width in (1, coders))
    return np.where(rng.random((units, coders)) < right, truth, slips).astype(float)


@st.composite
def tables(draw, coders=(2, 5), gaps=True, values=FIVE_POINTS):
    """The first two units are complete and differ, so every coefficient is defined."""
    width = draw(st.integers(*coders))
    cell = st.one_of(values, values, st.just(np.nan)) if gaps else values
    rows = draw(st.lists(st.lists(cell, min_size=width, max_size=width), min_size=1, max_size=15))
    return np.array([[0] * width, [3] * width, *rows], dtype=float)
