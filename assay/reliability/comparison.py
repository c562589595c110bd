"""Each coder against one other coding of the same units: their own earlier one, or a reference."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from assay.arrays import Integers
from assay.codebook import Variable
from assay.errors import InputError
from assay.figures import DEFAULT_SEED
from assay.reliability.agreement import holsti
from assay.reliability.alpha import alpha_of
from assay.reliability.cohen import cohen_kappa
from assay.reliability.distances import Nominal
from assay.reliability.frames import UNCODED, Codings, Column, encode, left_out
from assay.reliability.notes import explain_alpha
from assay.reliability.ratings import Design, Ratings
from assay.reliability.results import Comparison, Comparisons, Confusion, VariableComparison


def intra_coder(
    first: pd.DataFrame,
    second: pd.DataFrame,
    variables: Sequence[Variable],
    *,
    weights: pd.Series | None = None,
    clusters: pd.Series | None = None,
    seed: int = DEFAULT_SEED,
) -> Comparisons:
    """Each coder's codings in `second` against their own in `first`, and all such pairs pooled."""
    earlier, later = Codings(first), Codings(second, weights, clusters, seed)
    return _compare(later, first, earlier.index.get_indexer(later.index), variables)


def against_reference(
    codings: pd.DataFrame,
    reference: pd.DataFrame,
    variables: Sequence[Variable],
    *,
    weights: pd.Series | None = None,
    clusters: pd.Series | None = None,
    seed: int = DEFAULT_SEED,
) -> Comparisons:
    """Each coder against `reference`, which is indexed by unit and must hold no vote of theirs."""
    if reference.index.has_duplicates:
        raise InputError(
            f"The reference has unit “{reference.index[reference.index.duplicated()][0]}” twice."
        )
    numbered = Codings(codings, weights, clusters, seed)
    partner = reference.index.astype(str).get_indexer(numbered.units)[numbered.unit]
    return _compare(numbered, reference, partner, variables)


def _compare(
    codings: Codings, other: pd.DataFrame, partner: Integers, variables: Sequence[Variable]
) -> Comparisons:
    """`partner` gives for each coding its row in `other`, or -1."""
    both = pd.concat([codings.frame, other], ignore_index=True)
    design = codings.design
    # Each pair of answers is a unit here. Pairs about one text are not independent, so they are a cluster.
    by_pair = replace(
        design,
        weights=None if design.weights is None else design.weights[codings.unit],
        clusters=codings.unit if design.clusters is None else design.clusters[codings.unit],
    )
    by_coder = np.argsort(codings.coder, kind="stable")
    rows_of = np.split(by_coder, np.cumsum(np.bincount(codings.coder))[:-1])
    figures = {}
    for variable in variables:
        if variable.is_scored:
            column = encode(both, variable)
            own, others = np.split(column.value, [len(partner)])
            theirs = np.append(others, UNCODED)[partner]
            figures[variable.name] = VariableComparison(
                pooled=_comparison(np.arange(len(own)), theirs, own, column, by_pair),
                coders={
                    coder: _comparison(rows, theirs[rows], own[rows], column, by_pair)
                    for coder, rows in zip(codings.coders, rows_of, strict=False)
                    if (partner[rows] >= 0).any()
                },
            )
    return Comparisons(seed=design.seed, draws=design.draws, variables=figures)


def _comparison(
    rows: Integers, first: Integers, second: Integers, column: Column, design: Design
) -> Comparison:
    variable = column.variable
    usable = (first >= 0) & (second >= 0)
    pair = Ratings.of_two(first[usable], second[usable], column.scale, design, rows[usable]).paired()
    alpha, agreement = alpha_of(pair), holsti(pair)
    has_matrix = not variable.is_numeric and variable.type != "multilabel"
    return Comparison(
        units=pair.units,
        alpha=alpha,
        agreement=agreement,
        cohen_kappa=cohen_kappa(pair, Nominal()),
        confusion=_confusion(first[usable], second[usable], variable.codes) if has_matrix else None,
        left_out=left_out(np.where(first < UNCODED, np.minimum(first, second), second), pair.units),
        notes=explain_alpha(alpha, agreement, pair, variable),
    )


def _confusion(first: Integers, second: Integers, codes: Sequence[str]) -> Confusion:
    used = np.union1d(first, second)
    cells = np.searchsorted(used, first) * len(used) + np.searchsorted(used, second)
    counts = np.bincount(cells, minlength=len(used) ** 2).reshape(len(used), len(used))
    return Confusion(codes=[codes[value] for value in used.tolist()], counts=counts.tolist())
