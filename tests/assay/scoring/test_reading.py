import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.codebook import CANNOT_CODE, NOT_APPLICABLE
from assay.errors import InputError
from assay.scoring.options import Reading
from assay.scoring.results import NO_ANSWER
from assay.scoring.score import score_run
from assay.scoring.tables import differing_units, inference_table, unit_table
from tests.assay.scoring.cases import BINARY, NOMINAL, SCALE, frame, matched, scored, variable

TONE = variable(["-1", "0", "1"], "ordinal")
TAGS = variable("abc", "multilabel")
X = NO_ANSWER


@pytest.mark.parametrize(
    ("of", "reading", "raw", "expected"),
    [
        (
            BINARY,
            {},
            [" Yes", 1.0, True, "FALSE", 0, "0.5", CANNOT_CODE, NOT_APPLICABLE],
            [*"11100", X, X, X],
        ),
        (BINARY, {}, [0.2, "0,7", 0.5, 0.9, 1, 1.5, "no"], [*"01111", X, "0"]),
        (BINARY, {"threshold": 0.8}, [0.7, 0.8, {"1": 0.7}, '{"no": 0.1}'], "0101"),
        (NOMINAL, {"mapping": {"Label_0": "A", "b": "c"}}, ["label_0 ", "b", "c"], "acc"),
        (
            NOMINAL,
            {},
            [{"a": 0.2, "B": 0.8}, {"a": 0.5, "b": 0.5}, {"z": 1}, {"a": 2}, ["a"]],
            ["b", X, X, X, X],
        ),
        (TONE, {"cuts": [-0.5, 0.5]}, [-0.6, -0.5, 0.5, "0,6", 9], ["-1", "0", "0", "1", "1"]),
        (TONE, {"cuts": [0, 1], "on_cut": "upper", "mapping": {"99": "0"}}, [0, 1, 99], "010"),
        (TAGS, {}, [["b", "A"], "c; a", '["c"]', [], "a|z"], ["a|b", "a|c", "c", "[none]", X]),
        (TAGS, {"mapping": {"z": "b"}, "threshold": 0.3}, ["a|z", {"a": 0.3, "z": 0.1}], ["a|b", "a"]),
        (variable("", "ratio", maximum=10), {}, ["1,5", 3, -1, 11, "inf", "x"], ["1.5", "3", X, X, X, X]),
    ],
)
def test_raw_values_become_answers(of, reading, raw, expected):
    gold = [of.codes[0] if of.codes else 1.0] * len(raw)
    table = unit_table(matched(gold, raw, of, reading=Reading(**reading)), "v")
    assert table["predicted"].tolist() == list(expected)


@given(
    st.sampled_from([BINARY, TONE, TAGS, SCALE]),
    st.lists(
        st.recursive(
            st.none() | st.floats() | st.integers() | st.sampled_from(["a", "1", "0"]) | st.text(max_size=4),
            lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("a1z"), inner),
            max_leaves=3,
        ),
        min_size=2,
        max_size=8,
    ),
)
def test_any_output_is_scored_or_asks_for_a_mapping(of, raw):
    gold = ((of.codes or [1.0, 2.0]) * 4)[: len(raw)]
    score = scored(gold, raw, of, draws=10)
    assert score.units == len(raw)
    assert score.needs_mapping == (score.headline is None)
    assert sum(each.count for each in score.invalid_values) == score.invalid


def test_where_no_value_matches_there_is_no_score():
    score = scored("aab", ["LABEL_0", "label_0", "LABEL_1"], NOMINAL)
    assert (score.needs_mapping, score.accuracy) == (True, None)
    assert [(each.value, each.count) for each in score.invalid_values] == [("LABEL_0", 2), ("LABEL_1", 1)]


@pytest.mark.parametrize(
    ("reading", "message"),
    [
        ({"mapping": {"x": "z"}}, "not a category"),
        ({"cuts": [1]}, "2 cut points"),
        ({"threshold": 0.5}, "binary"),
    ],
)
def test_a_reading_that_does_not_fit_is_refused(reading, message):
    with pytest.raises(InputError, match=message):
        matched("a", "a", NOMINAL, reading=Reading(**reading))


def with_ids(ids, values):
    return frame(values).set_axis(pd.Index(list(ids)))


def test_unknown_ids_and_exact_repeats_are_counted():
    score = score_run(matched("ab", with_ids("00178", "aAbaa"), NOMINAL, corpus=pd.Index(list("017"))))
    assert (score.rows, score.duplicate_rows, score.unknown_ids) == (4, 1, ["8"])


@pytest.mark.parametrize(("ids", "message"), [("00", "“0” has two predictions"), ("78", "No id")])
def test_conflicts_and_foreign_ids_are_refused(ids, message):
    with pytest.raises(InputError, match=message):
        matched("ab", with_ids(ids, "ab"), NOMINAL)


def test_the_error_browser_has_every_gold_unit():
    gold = ["a", "a", "b", None, "c", "c"]
    run = matched(gold, ["A", "b", "?", "a", "c"], NOMINAL, seen=["4"])
    table = unit_table(run, "v")
    assert table["outcome"].tolist() == ["right", "wrong", "invalid", "undecided", "seen", "missing"]
    assert table["raw"].tolist()[:3] == ["A", "b", "?"]
    differing = differing_units(run, matched(gold, "aa?ac", NOMINAL), "v")
    assert differing[["unit", "predicted", "other_outcome"]].to_numpy().tolist() == [["1", "b", "right"]]


def test_the_inference_table_covers_the_corpus():
    table = inference_table(matched("10", "1101"), "v")
    assert table[["labelled", "predicted_1"]].T.to_numpy().tolist() == [[1, 1, 0, 0], [1, 1, 0, 1]]
    assert table["gold_1"].dropna().tolist() == [1, 0]
    assert set(table["probability"]) == {0.5}
