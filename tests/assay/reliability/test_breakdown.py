import krippendorff
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import confusion_matrix

from assay.codebook import CANNOT_CODE
from assay.reliability.comparison import against_reference, intra_coder
from assay.reliability.detail import variable_detail
from assay.reliability.results import LeftOut
from assay.reliability.review import worst_units
from assay.reliability.second_opinion import second_opinion
from tests.assay.reliability.builders import (
    LEVELS,
    codings,
    detail_of,
    from_table,
    notation,
    simulated,
    variable,
)


def oracle(table, level="nominal"):
    return approx(krippendorff.alpha(np.transpose(table), level_of_measurement=level))


@pytest.fixture
def table():
    """The last of four coders answers at random."""
    rng = np.random.default_rng(0)
    table = np.column_stack([simulated(120, 3, (0.5, 0.3, 0.2)), rng.integers(0, 3, 120)])
    return np.where(rng.random(table.shape) < 0.2, np.nan, table)


@pytest.mark.parametrize("level", LEVELS)
def test_pairs_and_alpha_without_each_coder(table, level):
    found = detail_of(table, level)
    assert len(found.pairs) == 6
    for pair in found.pairs:
        both = table[:, [int(pair.first[1]), int(pair.second[1])]]
        both = both[~np.isnan(both).any(axis=1)]
        assert (pair.alpha.value, pair.alpha.units) == (oracle(both, level), len(both))
        assert pair.agreement == approx(np.mean(both[:, 0] == both[:, 1]))
    for at, figures in enumerate(found.by_coder.values()):
        assert figures.alpha_without.value == oracle(np.delete(table, at, axis=1), level)
    assert [note[:18] for note in found.notes] == ["Without coder “c3”"]


def test_alpha_per_category(table):
    found = detail_of(table).categories
    for code in range(3):
        assert found[str(code)].alpha.value == oracle(np.where(np.isnan(table), np.nan, table == code))
    assert "Nobody chose" in found["4"].alpha.reason


def test_alpha_per_label():
    frame = codings(v=[[["a"], ["a", "b"], [], ["b"]], [["a"], ("b",), ["b"], ["b"]]])
    found = variable_detail(frame, [variable("multilabel", "ab")], "v").categories
    assert found["a"].alpha.value == oracle([[1, 1], [1, 0], [0, 0], [0, 0]])
    assert (found["b"].codings, found["b"].cases, found["b"].share) == (5, 2.5, 5 / 8)


def test_most_confused():
    found = detail_of([[0, 1], [1, 0], [2, 1], [1, 0], [2, 2]]).confused
    assert [tuple(dict(pair).values()) for pair in found] == [("0", "1", 3, 0.75), ("1", "2", 1, 0.25)]


def test_a_crowd_is_compared_through_its_busiest_coders(monkeypatch):
    for module in ("breakdown", "detail"):
        monkeypatch.setattr(f"assay.reliability.{module}.MAX_CODERS_COMPARED", 3)
    table = simulated(30, 4)
    table[:10, 1] = np.nan
    found = detail_of(table)
    assert [(pair.first, pair.second) for pair in found.pairs] == [("c0", "c2"), ("c0", "c3"), ("c2", "c3")]
    assert (found.alpha.value, found.cohen_kappa.value) == (oracle(table), None)
    assert "3 busiest of the 4" in found.notes[-1]


def test_worst_units_and_the_units_behind_a_cell():
    frame, scale = notation("1,1,1,3,2 / 1,5,2,3,2 / 1,5,1,-,3"), variable("ordinal")

    def listed(**options):
        return [int(each.unit[1:]) for each in worst_units(frame, scale, **options).units]

    assert listed() == [1, 2, 4]
    assert listed(limit=1, offset=1) == [2]
    assert listed(coders=["c0", "c2"]) == [1, 4]
    assert listed(categories=["1"]) == [1, 2]
    assert listed(categories=["2", "3"]) == [4]
    assert worst_units(frame, scale, limit=1).total == 3
    assert worst_units(frame, scale).units[0].answers == {"c0": "1", "c1": "5", "c2": "5"}


def test_intra_coder_pairs_each_coder_with_themselves():
    first, second = notation("1,1,2,2,1 / 1,2,2,-,1"), notation("1,1,2,2 / 2,2,2,1 / 1,1,1,1")
    second.iloc[0] = CANNOT_CODE
    found = intra_coder(first, second[::-1], [variable()]).variables["v"]
    assert {coder: each.alpha.value for coder, each in found.coders.items()} == {"c0": 1, "c1": approx(0)}
    assert found.pooled.alpha.value == oracle([[1, 1], [2, 2], [2, 2], [1, 2], [2, 2], [2, 2]])
    assert found.pooled.left_out == LeftOut(cannot_code=1, unpaired=5)


def test_against_a_reference(table):
    frame, found = from_table(table[:, 1:])
    reference = from_table(table[:, :1])[0].droplevel("coder")
    for at, figures in enumerate(against_reference(frame, reference, [found]).variables["v"].coders.values()):
        both = pd.DataFrame(table[:, [0, at + 1]]).dropna().to_numpy()
        assert figures.alpha.value == oracle(both)
        assert figures.confusion.counts == confusion_matrix(*both.T).tolist()


def test_pooling_identical_coders_adds_no_certainty():
    table = simulated(200, 2)
    frame, found = from_table(np.repeat(table[:, 1:], 9, axis=1))
    figures = against_reference(frame, from_table(table[:, :1])[0].droplevel("coder"), [found]).variables["v"]
    pooled, one = figures.pooled.alpha, figures.coders["c0"].alpha
    assert pooled.high - pooled.low == approx(one.high - one.low, rel=0.15)


@pytest.mark.parametrize("level", LEVELS)
def test_second_opinion(table, level):
    found = second_opinion(*from_table(table, level))
    assert (found.value, found.agrees) == (oracle(table, level), True)


def test_no_second_opinion_where_its_array_is_too_large():
    found = second_opinion(*from_table(np.arange(600.0).reshape(-1, 2), "interval"))
    assert (found.value, found.reason) == (None, "Its array would take 864 MB, and the limit is 200 MB.")
