import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from assay.errors import InputError
from assay.sampling.allocation import allocate, check_sizes
from assay.sampling.balance import compare
from assay.sampling.frame import Frame

strata = st.dictionaries(st.text(max_size=3), st.integers(1, 300), min_size=2, max_size=6)


@given(strata, st.sampled_from(["proportional", "equal"]), st.data())
def test_an_allocation_adds_up_and_leaves_no_stratum_out(strata, allocation, data):
    least = sum(min(2, count) for count in strata.values())
    size = data.draw(st.integers(least, sum(strata.values())))
    sizes = allocate(strata, size, allocation)
    assert sum(sizes.values()) == size
    assert all(min(2, strata[name]) <= sizes[name] <= strata[name] for name in strata)


def test_allocations_worked_out_by_hand():
    strata = {"a": 700, "b": 290, "c": 10}
    assert allocate(strata, 200, "proportional") == {"a": 140, "b": 58, "c": 2}
    assert allocate(strata, 200, "equal") == {"a": 95, "b": 95, "c": 10}


def test_impossible_sizes_are_refused():
    with pytest.raises(InputError, match="only 5 units"):
        allocate({"a": 5}, 6, "equal")
    with pytest.raises(InputError, match="at least 4"):
        allocate({"a": 5, "b": 5}, 3, "equal")
    with pytest.raises(InputError, match="“b” needs a size from 2 to 5"):
        check_sizes({"a": 5, "b": 5}, {"a": 3})


def test_every_unit_of_a_stratum_is_equally_likely_and_excluded_ones_never_come():
    frame = Frame.of(["a"] * 10 + ["b"] * 20).without(np.arange(30) == 3)
    hits = np.bincount(np.concatenate([frame.draw({"a": 3, "b": 4}, seed) for seed in range(2000)]))
    assert hits[3] == 0
    assert chisquare(np.delete(hits[:10], 3)).pvalue > 0.01
    assert chisquare(hits[10:]).pvalue > 0.01
    assert (hits[:10].sum(), hits[10:].sum()) == (6000, 8000)


@given(st.integers(0, 2**40))
def test_a_larger_draw_from_the_stored_frame_holds_the_smaller(seed):
    frame = Frame.of(["ä", "b\n"] * 20)
    larger = Frame.from_bytes(frame.to_bytes()).draw({"ä": 9, "b\n": 5}, seed)
    assert set(frame.draw({"ä": 4, "b\n": 5}, seed)) < set(larger)


def lopsided(groups, weights):
    corpus = {"outlet": pd.Series({"a": 800, "b": 200})}
    return compare(corpus, pd.DataFrame({"outlet": groups}), pd.Series(weights)).lopsided


def test_random_samples_are_rarely_called_lopsided():
    draws = np.random.default_rng(0).choice(["a", "b"], (200, 60), p=[0.8, 0.2])
    assert sum(bool(lopsided(groups, np.ones(60))) for groups in draws) <= 4


def test_a_skewed_sample_is_lopsided_unless_its_weights_undo_that():
    assert lopsided(["a"] * 50 + ["b"] * 50, np.ones(100))
    assert lopsided(["a"] * 100, np.ones(100))
    assert not lopsided(["a"] * 50 + ["b"] * 50, [16.0] * 50 + [4.0] * 50)
