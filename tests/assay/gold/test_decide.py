import statistics
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assay.codebook import CANNOT_CODE, NOT_APPLICABLE, Variable
from assay.errors import InputError
from assay.gold.decide import count_votes, decide_gold
from assay.gold.outcomes import settle

LEVELS = ["low", "medium", "high"]
TONE = Variable(name="tone", type="ordinal", categories=[{"code": code} for code in LEVELS])
LENGTH = Variable(name="length", type="interval")
FRAMES = Variable(name="frames", type="multilabel", categories=[{"code": code} for code in "cab"])
RELEVANT = Variable(name="relevant", type="binary", categories=[{"code": "0"}, {"code": "1"}])
FILTERED = Variable.model_validate(TONE.model_dump() | {"filter": {"variable": "relevant", "codes": ["1"]}})
quick = settings(derandomize=True, max_examples=40, deadline=None, database=None)


def codings(**columns):
    """Each column is a list of units, and each unit a list of its coders' answers."""
    units = next(iter(columns.values()))
    pairs = [(f"u{unit}", f"c{coder}") for unit, votes in enumerate(units) for coder in range(len(votes))]
    cells = {name: [vote for votes in column for vote in votes] for name, column in columns.items()}
    return pd.DataFrame(cells, pd.MultiIndex.from_tuples(pairs, names=["unit", "coder"]), dtype=object)


def labels(variable, units, method=None):
    gold = decide_gold(codings(**{variable.name: units}), [variable], {variable.name: method})
    return gold.labels[variable.name].tolist()


def polls(answers):
    return st.lists(st.lists(st.none() | answers, min_size=1, max_size=6), min_size=1, max_size=8)


def cast(votes):
    return [vote for vote in votes if vote is not None]


def by_majority(votes):
    return next((vote for vote in votes if 2 * votes.count(vote) > len(votes)), None)


def by_plurality(votes):
    modes = statistics.multimode(votes)
    return modes[0] if len(modes) == 1 else None


def by_median(votes):
    ranks = [LEVELS.index(vote) for vote in votes]
    if ranks and statistics.median_low(ranks) == statistics.median_high(ranks):
        return LEVELS[statistics.median_low(ranks)]
    return None


@pytest.mark.parametrize(
    ("method", "oracle"), [("majority", by_majority), ("plurality", by_plurality), ("median", by_median)]
)
@quick
@given(units=polls(st.sampled_from(LEVELS)))
def test_categories_match_counting_by_hand(method, oracle, units):
    assert labels(TONE, units, method) == [oracle(cast(votes)) for votes in units]


@pytest.mark.parametrize(("method", "oracle"), [(None, statistics.fmean), ("median", statistics.median)])
@quick
@given(units=polls(st.floats(-1000, 1000)))
def test_numbers_match_the_standard_library(method, oracle, units):
    expected = [pytest.approx(oracle(cast(votes)), abs=1e-9) if cast(votes) else None for votes in units]
    assert labels(LENGTH, units, method) == expected


def test_equal_numbers_keep_their_value():
    assert labels(LENGTH, [[0.1, 0.1, 0.1]]) == [0.1]


@quick
@given(units=polls(st.lists(st.sampled_from("abc"), unique=True)))
def test_multilabel_is_decided_label_by_label(units):
    def oracle(votes):
        verdicts = {code: by_majority([code in vote for vote in votes]) for code in FRAMES.codes}
        return None if None in verdicts.values() else [code for code in FRAMES.codes if verdicts[code]]

    assert labels(FRAMES, units) == [oracle(cast(votes)) for votes in units]


def test_multilabel_plurality_takes_the_commonest_whole_set():
    assert labels(FRAMES, [[["a", "c"], ("c", "a"), ["b"], []]], "plurality") == [["c", "a"]]


@pytest.mark.parametrize(
    ("votes", "label", "how"),
    [
        (["low", "low", CANNOT_CODE, CANNOT_CODE], "low", "majority"),
        (["low", CANNOT_CODE], "low", "single vote"),
        (["low", CANNOT_CODE, CANNOT_CODE], None, "undecided"),
        ([CANNOT_CODE, None], CANNOT_CODE, "uncodable"),
        ([None, None], None, "not coded"),
        (["low", NOT_APPLICABLE], None, "undecided"),
        (["low", NOT_APPLICABLE, NOT_APPLICABLE], NOT_APPLICABLE, "not applicable"),
    ],
)
def test_states_are_never_categories(votes, label, how):
    gold = decide_gold(codings(tone=[votes]), [TONE])
    assert (gold.labels.at["u0", "tone"], gold.how.at["u0", "tone"]) == (label, how)


@pytest.fixture
def filtered():
    no = NOT_APPLICABLE
    return codings(
        relevant=[["1", "1", "0"], ["1", "0", "0"], ["1", "0"], [CANNOT_CODE], ["0", "0"]],
        tone=[["low", "low", no], ["high", no, no], ["high", no], [no], [no, no]],
    )


def test_a_filtered_variable_follows_its_filters_gold_label(filtered):
    gold = decide_gold(filtered, [RELEVANT, FILTERED])
    assert gold.labels["tone"].tolist() == ["low", NOT_APPLICABLE, None, CANNOT_CODE, NOT_APPLICABLE]
    summary = gold.summary.variables["tone"]
    assert (summary.labelled, summary.not_applicable, summary.undecided, summary.uncodable) == (1, 2, 1, 1)
    assert summary.categories == {"low": 1, "medium": 0, "high": 0}


def test_adjudicating_a_filter_opens_or_closes_what_it_filters(filtered):
    variables = [RELEVANT, FILTERED]
    _, columns = count_votes(filtered, variables, {})

    def tone(unit, **decisions):
        voted = {name: column.outcomes[column.place[unit]] for name, column in columns.items()}
        return settle(variables, voted, decisions)["tone"]

    assert tone(0, relevant="0", tone="high") == (NOT_APPLICABLE, "not applicable")
    assert tone(2, relevant="1") == ("high", "single vote")
    assert tone(4, relevant="1") == (None, "undecided")
    assert tone(4, relevant="1", tone="low") == ("low", "adjudicated")


@pytest.mark.parametrize("dtype", ["str", "category"])
def test_the_dtype_does_not_matter(filtered, dtype):
    expected = decide_gold(filtered, [RELEVANT, FILTERED]).labels
    assert decide_gold(filtered.astype(dtype), [RELEVANT, FILTERED]).labels.equals(expected)


def test_refusals_name_the_cause():
    frame = codings(tone=[["low", "high"]])
    with pytest.raises(InputError, match="“c0” has two codings of unit “u0”"):
        decide_gold(pd.concat([frame, frame]), [TONE])
    with pytest.raises(InputError, match="mean does not apply"):
        decide_gold(frame, [TONE], {"tone": "mean"})
    with pytest.raises(InputError, match="needs votes from 3 coders"):
        decide_gold(frame, [TONE], {"tone": "dawid-skene"})
    with pytest.raises(InputError, match="“loud” is not a code"):
        labels(TONE, [["loud"]])


def test_dawid_skene_comes_close_to_knowing_each_coders_accuracy():
    random = np.random.default_rng(1)
    accuracy = np.array([0.95, 0.9, 0.45, 0.45, 0.4])
    truth = random.integers(3, size=30_000)
    slip = (random.random((30_000, 5)) > accuracy) * random.integers(1, 3, size=(30_000, 5))
    votes = (truth[:, None] + slip) % 3
    weights = np.log(2 * accuracy / (1 - accuracy))
    best = np.argmax([(votes == option) @ weights for option in range(3)], axis=0)
    units = np.array(LEVELS)[votes].tolist()

    def right(method):
        return np.mean(np.array(labels(TONE, units, method)) == np.array(LEVELS)[truth])

    assert right("dawid-skene") == pytest.approx(np.mean(best == truth), abs=0.003)
    assert right("dawid-skene") > right("plurality") + 0.1


def test_dawid_skene_leaves_a_tie_between_equal_coders():
    agreed = [["low"] * 4, ["high"] * 4] * 10
    found = labels(TONE, [*agreed, ["low", "high", None, None], ["high", "low", None, None]], "dawid-skene")
    assert found == [*["low", "high"] * 10, None, None]


def test_dawid_skene_decides_each_label_of_a_set():
    units = [[["a"]] * 3, [["b"]] * 3] * 10 + [[["a"], ["a"], ["a", "b"]]]
    assert labels(FRAMES, units, "dawid-skene")[-3:] == [["a"], ["b"], ["a"]]


def test_the_ecosent_crowd(reference_data):
    crowd = pd.read_csv(reference_data / "ecosent/crowdcodings.csv", dtype=str).rename(columns={"id": "unit"})
    experts = pd.read_csv(reference_data / "ecosent/gold.csv", dtype=str, index_col="id")["value"]
    value = Variable(name="value", type="ordinal", categories=[{"code": code} for code in ("-1", "0", "1")])
    gold = decide_gold(crowd.set_index(["unit", "coder"]), [value])
    assert Counter(gold.how["value"]) == {"majority": 288, "undecided": 12}
    ours, theirs = gold.labels["value"].dropna().align(experts, join="inner")
    assert (len(ours), (ours == theirs).mean()) == (272, pytest.approx(0.772059, abs=1e-6))
