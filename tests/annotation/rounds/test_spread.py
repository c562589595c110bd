from collections import Counter
from itertools import combinations
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from annotation.rounds.options import Design
from annotation.rounds.spread import RETEST_GAP, Turn, deal, pool_order, spread, with_own_retests


def teams(turns):
    by_unit = {}
    for coder, own in turns.items():
        for turn in own:
            by_unit.setdefault(turn.unit, []).append(coder)
    return by_unit


@given(st.integers(9, 400), st.integers(1, 9), st.data(), st.integers())
def test_a_rotation_gives_each_unit_k_coders_and_all_the_same_load(units, coders, data, seed):
    k = data.draw(st.integers(1, coders))
    turns = spread(Design(kind="rotation", coders_per_unit=k), range(units), range(coders), Random(seed))
    assert [len(set(team)) for team in teams(turns).values()] == [k] * units
    loads = [len(own) for own in turns.values()]
    assert sum(loads) == units * k
    assert max(loads) - min(loads) <= 1


@given(st.integers(3, 8), st.integers(2, 3), st.integers())
def test_in_a_rotation_all_pairs_meet_about_equally_often(coders, k, seed):
    turns = spread(Design(kind="rotation", coders_per_unit=k), range(1300), range(coders), Random(seed))
    met = Counter(pair for team in teams(turns).values() for pair in combinations(team, 2))
    assert len(met) == coders * (coders - 1) // 2
    assert max(met.values()) <= 1.2 * min(met.values())


def test_100_units_for_3_coders_with_10_shared_make_40_each():
    turns = spread(Design(kind="shared", shared_units=10), range(100), range(3), Random(1))
    assert [len(own) for own in turns.values()] == [40, 40, 40]
    assert Counter(map(len, teams(turns).values())) == {3: 10, 1: 90}
    assert not all(turn.for_all for turn in turns[0][:10])


@given(st.integers(1, 200), st.integers(1, 4))
def test_the_pool_has_k_places_for_each_unit(units, k):
    assert Counter(turn.unit for turn in pool_order(range(units), k, Random(0))) == dict.fromkeys(
        range(units), k
    )


@given(st.integers(30, 200), st.integers(1, 10), st.integers())
def test_a_retest_comes_well_after_the_first_coding(units, count, seed):
    order = with_own_retests([Turn(unit) for unit in range(units)], count, Random(seed))
    again = [(place, turn.unit) for place, turn in enumerate(order) if turn.kind == "retest"]
    assert len({unit for _, unit in again}) == count
    assert all(place - order.index(Turn(unit)) > RETEST_GAP for place, unit in again)


def test_dealing_evens_loads_and_never_gives_a_unit_twice():
    dealt = deal([Turn(1), Turn(1), Turn(1), Turn(2)], {7: 5, 8: 0}, barred={(2, 8)})
    assert dealt == {8: [Turn(1)], 7: [Turn(1), Turn(2)], None: [Turn(1)]}
