import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support

from assay.codebook import CANNOT_CODE, Variable
from assay.correction.audit import correct_from_audit
from assay.correction.votes import correct_from_votes
from assay.errors import InputError
from assay.gold.decide import decide_gold
from assay.scoring.match import match_run


def variable(kind, codes):
    return Variable.model_validate({"name": "v", "type": kind, "categories": [{"code": c} for c in codes]})


BINARY, NOMINAL = variable("binary", "01"), variable("nominal", "012")


def ids(count):
    return pd.Index(np.arange(count).astype(str), name="unit")


def frame(values, index=None):
    cells = [value if value is None or isinstance(value, str) else str(int(value)) for value in values]
    return pd.DataFrame({"v": cells}, ids(len(cells)) if index is None else index, dtype=object)


def voted(votes, predicted, of=BINARY, **options):
    """The run against the majority of units x coders `votes`, and their codings."""
    index = pd.MultiIndex.from_product(
        [ids(len(votes)), map(str, range(votes.shape[1]))], names=["unit", "coder"]
    )
    codings = frame(votes.ravel(), index)
    predictions = predicted if isinstance(predicted, pd.DataFrame) else frame(predicted)
    return match_run(decide_gold(codings, [of]).labels, predictions, [of], **options), codings


def from_votes(*given, **options):
    run, codings = voted(*given, **options)
    return correct_from_votes(run, "v", codings)


def values(rates):
    return [rates.precision.value, rates.recall.value, rates.f1.value]


def oracle(truth, predicted, average="binary", **options):
    return pytest.approx(precision_recall_fscore_support(truth, predicted, average=average)[:3], **options)


def slipping(seed, units, coders, error=0.14, prevalence=0.3):
    rng = np.random.default_rng(seed)
    truth = rng.random(units) < prevalence
    return truth, truth ^ (rng.random(units) < 0.12), truth[:, None] ^ (rng.random((units, coders)) < error)


@pytest.mark.parametrize("coders", [2, 3])
def test_independent_errors_are_undone(coders):
    truth, predicted, votes = slipping(1, 20_000, coders)
    found = from_votes(votes, predicted)
    assert values(found.overall) == oracle(truth, predicted, abs=0.015)
    assert found.fits["1"]["even"].weight > 0.9 and not found.fits["1"]["difficulty"].plausible
    assert found.is_range == (coders == 2)


@pytest.mark.parametrize("coders", [2, 5])
def test_errors_on_hard_units_are_undone(coders):
    rng = np.random.default_rng(2)
    clarity = rng.normal(-0.524, 1, 20_000)
    predicted = clarity + rng.normal(0, 0.55, 20_000) > 0
    found = from_votes(clarity[:, None] + rng.normal(0, 0.62, (20_000, coders)) > 0, predicted)
    assert values(found.overall) == oracle(clarity > 0, predicted, abs=0.015)
    assert not found.fits["1"]["even"].plausible


def test_a_nominal_variable_gets_each_category_and_their_mean():
    rng = np.random.default_rng(3)
    truth = rng.choice(3, 10_000, p=[0.6, 0.3, 0.1])
    predicted, *votes = np.where(rng.random((3, 10_000)) < 0.2, rng.integers(3, size=(3, 10_000)), truth)
    found = from_votes(np.transpose(votes), predicted, NOMINAL)
    assert values(found.overall) == oracle(truth, predicted, "macro", abs=0.015)
    assert values(found.categories["2"]) == oracle(truth == 2, predicted == 2, abs=0.03)
    assert "undecided units" in found.notes[0]


def test_coders_who_always_agree_change_nothing_and_a_gap_stays_wrong():
    truth, predicted, votes = slipping(4, 600, 2, error=0)
    gaps = np.arange(600) % 5 == 0
    found = from_votes(votes, np.where(gaps, None, predicted))
    assert values(found.overall) == oracle(truth, np.where(gaps, ~truth, predicted), abs=0.002)


def test_both_corrections_weigh_an_enriched_sample_back_to_the_corpus():
    truth, predicted, votes = slipping(5, 60_000, 2, error=0.07, prevalence=0.15)
    chances = np.where(predicted, 0.5, 0.125)
    drawn = np.random.default_rng(50).random(60_000) < chances
    design = pd.DataFrame({"probability": chances[drawn], "stratum": predicted[drawn]}, ids(drawn.sum()))
    run, codings = voted(votes[drawn], predicted[drawn], design=design)
    expected = oracle(truth, predicted, abs=0.025)
    assert values(correct_from_votes(run, "v", codings).overall) == expected
    assert values(correct_from_audit(run, "v", frame(truth[drawn][:5000])).overall) == expected


def test_repetitions_and_clusters_add_no_certainty():
    _, predicted, votes = slipping(6, 300, 2)
    once = from_votes(votes, predicted).overall.f1
    repeated = pd.concat({"a": frame(predicted), "b": frame(predicted)}).swaplevel()
    assert from_votes(votes, repeated).overall.f1.model_dump() == pytest.approx(once.model_dump())
    design = pd.DataFrame({"cluster": np.tile(np.arange(300), 9)}, ids(2700))
    copied = from_votes(np.tile(votes, (9, 1)), np.tile(predicted, 9), design=design).overall.f1
    assert copied.high - copied.low == pytest.approx(once.high - once.low, rel=0.25)


def test_votes_that_cannot_support_a_number_give_none():
    _, predicted, votes = slipping(7, 400, 2)
    with pytest.raises(InputError, match="100 units with two or more votes, and there are 0"):
        from_votes(votes[:, :1], predicted)
    with pytest.raises(InputError, match="there are 90"):
        from_votes(votes, predicted, seen=ids(310))
    _, predicted, votes = slipping(7, 400, 2, error=0.35)
    assert "agree too little" in from_votes(votes, predicted).overall.f1.reason
    labels = np.array([0, 1] * 100 + [2] * 5)
    found = from_votes(np.column_stack([labels, labels]), labels, NOMINAL)
    assert "15 units" in found.categories["2"].f1.reason and "“2”" in found.overall.f1.reason
    assert found.categories["1"].f1.value > 0.99


def test_votes_that_no_model_explains_give_no_number():
    _, _, votes = slipping(8, 1000, 3)
    disputed = votes.any(axis=1) & ~votes.all(axis=1)
    assert "No model" in from_votes(votes, disputed).overall.f1.reason


@settings(max_examples=25)
@given(st.lists(st.integers(0, 150), min_size=6, max_size=6), st.integers(2, 12))
def test_any_table_gives_ordered_bounds_or_a_reason(counts, coders):
    cells = np.repeat(np.arange(6), np.add(counts, [50, 0, 0, 0, 0, 50]))
    votes = np.arange(coders) < (cells // 2 * coders // 2)[:, None]
    for _, each in from_votes(votes, cells % 2).overall:
        assert each.reason if each.value is None else 0 <= each.low <= each.value <= each.high <= 1


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_an_audit_of_everything_is_the_score_against_the_auditor(seed):
    rng = np.random.default_rng(seed)
    auditor, predicted, *votes = rng.integers(3, size=(4, 200))
    run, _ = voted(np.transpose(votes), predicted, NOMINAL)
    found = correct_from_audit(run, "v", frame(auditor), draws=50)
    assert values(found.overall) == oracle(auditor, predicted, "macro")


def test_audited_units_speak_for_those_with_their_label_and_prediction():
    gold, predicted = np.repeat([[1, 0, 1, 0], [1, 1, 0, 0]], [100, 40, 20, 240], axis=1)
    run = match_run(frame(gold), frame(predicted), [BINARY])
    # Of the 100 hits a quarter are none, and of the 40 false alarms half are hits. No miss is audited.
    places = [*range(20), *range(100, 110), *range(160, 191)]
    answers = [1] * 15 + [0] * 5 + [1, 0] * 5 + [0] * 30 + [CANNOT_CODE]
    found = correct_from_audit(run, "v", frame(answers, ids(400)[places]))
    assert values(found.overall)[:2] == pytest.approx([(75 + 20) / 140, (75 + 20) / (75 + 20 + 15)])
    assert (found.audited, found.differing) == (61, 10)
    assert found.notes == ["Left out: 1 unit that the auditor could not code."]
    with pytest.raises(InputError, match="50 audited units"):
        correct_from_audit(run, "v", frame(answers[:49], ids(400)[places[:49]]))


def test_an_audit_finds_a_bias_that_the_votes_cannot():
    rng = np.random.default_rng(9)
    clarity, misleading = rng.normal([[-0.5], [0]], 1, (2, 1300))
    predicted = clarity + 0.55 * misleading > 0
    run, codings = voted((clarity + 0.5 * misleading)[:, None] + rng.normal(0, 0.2, (1300, 2)) > 0, predicted)
    true_f1 = precision_recall_fscore_support(clarity > 0, predicted, average="binary")[2]
    audited = correct_from_audit(run, "v", frame(clarity[:200] > 0)).overall.f1
    assert audited.low < true_f1 < audited.high < correct_from_votes(run, "v", codings).overall.f1.low
