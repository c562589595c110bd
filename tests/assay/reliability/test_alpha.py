import itertools
import tracemalloc

import krippendorff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.metrics.agreement import AnnotationTask
from pytest import approx

from assay.errors import InputError
from assay.reliability.alpha import alpha
from assay.reliability.distances import Masi
from assay.reliability.summary import reliability
from tests.assay.reliability.builders import LEVELS, codings, notation, simulated, tables, variable


def headline(frame, found, **options):
    return reliability(frame, [found], **options).variables["v"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,1,2 / 1,1,- / -,1,2", 1),
        ("1,1,2 / 1,1,2 / 1,2,2", 0.6),
        ("1,2,- / 1,-,1 / -,2,2", 0.444444),
        ("1,2 / 2,1", -0.5),
    ],
)
def test_small_cases(text, expected):
    found = headline(notation(text), variable()).alpha
    assert found.value == approx(expected, abs=1e-6)
    assert -1 <= found.low <= found.value <= found.high <= 1


def test_ordinal_order_is_the_codebooks():
    frame = notation("low,medium,high,high / medium,medium,high,medium")
    assert headline(frame, variable("ordinal", ["low", "medium", "high"])).alpha.value == approx(0.5375)
    assert headline(frame, variable("ordinal", ["high", "low", "medium"])).alpha.value == approx(0.3375)


@pytest.mark.parametrize("level", LEVELS)
@given(table=tables() | tables(values=st.integers(0, 10**6).map(lambda number: number / 100)))
def test_agrees_with_the_krippendorff_package(level, table):
    expected = krippendorff.alpha(table.T, level_of_measurement=level)
    assert alpha(table, level).value == approx(expected, abs=1e-9)


@pytest.mark.parametrize("level", ["interval", "ratio"])
def test_keeps_its_digits_far_from_zero(level):
    table = simulated(50, 3, [0.2] * 5) + 1e9
    assert alpha(table, level).value == approx(
        krippendorff.alpha(table.T, level_of_measurement=level), abs=1e-5
    )


@pytest.mark.parametrize("level", LEVELS)
@given(table=tables())
def test_the_order_of_units_and_coders_does_not_matter(level, table):
    assert alpha(table[::-1, ::-1], level).value == approx(alpha(table, level).value, abs=1e-9)


def masi(one, other):
    if one == other:
        return 0
    return 1 - len(one & other) / len(one | other) * (2 if one <= other or other <= one else 1) / 3


def test_masi_distance_of_a_subset():
    metric = Masi(np.array([[1.0, 1, 0, 0], [1, 1, 1, 1]]))
    assert metric.between(np.array([0]), np.array([1])) == approx([2 / 3])


@given(st.lists(st.tuples(*[st.frozensets(st.sampled_from("abcdefghij"))] * 3), min_size=1, max_size=10))
def test_masi_alpha_agrees_with_nltk(rows):
    rows = [(frozenset("a"), frozenset("ab"), frozenset()), *rows]
    task = AnnotationTask([(c, u, row[c]) for u, row in enumerate(rows) for c in range(3)], distance=masi)
    frame = codings(v=[[list(row[coder]) for row in rows] for coder in range(3)])
    assert headline(frame, variable("multilabel", "abcdefghij")).alpha.value == approx(task.alpha())


@given(table=tables(gaps=False), seed=st.integers(0, 100))
def test_weighted_alpha_follows_its_definition(table, seed):
    weights = np.random.default_rng(seed).uniform(1, 20, len(table))
    values = [(unit, value) for unit, row in enumerate(table) for value in row]
    pairs = list(itertools.permutations(values, 2))
    squares = np.array([(a - b) ** 2 for (_, a), (_, b) in pairs])
    observed = np.average(squares, weights=[weights[u] * (u == v) for (u, _), (v, _) in pairs])
    expected = np.average(squares, weights=[weights[u] * weights[v] for (u, _), (v, _) in pairs])
    assert alpha(table, "interval", weights=weights).value == approx(1 - observed / expected)


@pytest.mark.parametrize("level", LEVELS)
def test_weights_undo_an_enriched_sample(level):
    corpus = simulated(100_000, 2, (0.96, 0.02, 0.02), right=0.7)
    chance = np.where(corpus.min(axis=1) > 0, 0.5, 0.03)
    drawn = np.random.default_rng(1).random(len(corpus)) < chance
    truth, weighted = alpha(corpus, level).value, alpha(corpus[drawn], level, weights=1 / chance[drawn])
    assert alpha(corpus[drawn], level).low > truth + 0.2
    assert weighted.low < truth < weighted.high


def test_copies_within_a_cluster_add_no_certainty():
    table = simulated(200, 2)
    copies = np.repeat(table, 9, axis=0)
    once, clustered = alpha(table), alpha(copies, clusters=np.repeat(range(200), 9))
    assert clustered.high - clustered.low == approx(once.high - once.low, rel=0.15)
    assert alpha(copies).high - alpha(copies).low == approx((once.high - once.low) / 3, rel=0.15)


@pytest.mark.parametrize("level", LEVELS)
def test_large_samples_get_the_interval_of_a_plain_bootstrap(level):
    table = simulated(600, 3, (0.5, 0.3, 0.1, 0.1), right=0.8)
    rng = np.random.default_rng(0)
    plain = [alpha(table[rng.integers(600, size=600)], level, draws=0).value for _ in range(600)]
    found = alpha(table, level, draws=10_000)
    assert [found.low, found.high] == approx(np.quantile(plain, [0.025, 0.975]), abs=0.008)


def test_the_interval_holds_on_small_skewed_rounds():
    found = [alpha(simulated(50, 3, (0.9, 0.1), 0.9**0.5, seed), seed=seed) for seed in range(400)]
    assert np.mean([each.low <= 0.9 <= each.high for each in found if each.value is not None]) > 0.92


def test_the_seed_decides_the_interval():
    table = simulated(100, 2)
    assert alpha(table, seed=1) == alpha(table, seed=1) != alpha(table, seed=2)


def test_distinct_values_need_little_memory():
    table = np.random.default_rng(0).normal(size=(100_000, 3))
    tracemalloc.start()
    found = alpha(table, "interval")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.low < 0.002 and found.high > -0.002
    assert peak < 100e6


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ([1, 2], {}, "a row for each unit"),
        ([[1, np.inf]], {}, "infinite"),
        ([[1, -1]], {"level": "ratio"}, "no negative"),
        ([[1, 2]], {"level": "scale"}, "not a level"),
        ([[1, 2]], {"weights": [1, 2]}, "needs one weight"),
        ([[1, 2]], {"weights": [0]}, "above 0"),
    ],
)
def test_refuses(table, options, message):
    with pytest.raises(InputError, match=message):
        alpha(table, **options)
