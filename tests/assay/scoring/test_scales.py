import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from sklearn import metrics

from assay.codebook import NOT_APPLICABLE
from assay.scoring.design import Design
from assay.scoring.scales import scale_figures
from tests.assay.scoring.cases import SCALE, scored, variable


@given(
    st.lists(st.tuples(st.integers(-9, 9), st.integers(-40, 40), st.integers(1, 3)), min_size=2, max_size=40)
)
def test_weighted_figures_match_scipy_on_repeated_units(rows):
    gold, model, weights = np.array(rows).T
    assume(np.ptp(gold) and np.ptp(model))
    score = scored(gold.astype(float), model, SCALE, design={"probability": 1 / weights}, draws=10)
    x, y = gold.repeat(weights), model.repeat(weights)
    expected = {
        "pearson": stats.pearsonr(x, y).statistic,
        "spearman": stats.spearmanr(x, y).statistic,
        "kendall": stats.kendalltau(x, y).statistic,
        "mae": metrics.mean_absolute_error(x, y),
        "rmse": metrics.root_mean_squared_error(x, y),
    }
    assert {name: score.figure(name).value for name in expected} == approx(expected, abs=1e-9)


@pytest.mark.parametrize("name", ["pearson", "spearman", "kendall", "mae", "rmse"])
def test_influence_is_the_slope_in_a_units_weight(name):
    random = np.random.default_rng(0)
    x = random.integers(0, 6, 30).astype(float)
    y, weights = x + random.integers(0, 5, 30), random.uniform(0.5, 2, 30)

    def figure(weights):
        return scale_figures(x, y, np.ones(30, bool), Design(weights, np.zeros(30, int)))[name]

    slopes = [
        (figure(weights + step).value - figure(weights - step).value) / 2e-5 for step in np.eye(30) * 1e-5
    ]
    assert figure(weights).influence == approx(slopes, abs=1e-7)


def test_correlations_use_answered_units_and_show_the_coverage():
    score = scored([1.0, 2.0, 3.0, 4.0], [2, 4, 6, "junk"], SCALE)
    assert (score.pearson.value, score.coverage) == (approx(1), 0.75)
    assert [(point.x, point.y) for point in score.plot] == [(1, 2), (2, 4), (3, 6)]


def test_a_constant_model_has_no_correlation():
    score = scored([1.0, 2.0], [3, 3], SCALE)
    assert (score.pearson.value, score.mae.value) == (None, 1.5)


def test_ordinal_words_stand_in_codebook_order():
    levels = ["low", "medium", "high"]
    assert scored(levels, ["high", "medium", "low"], variable(levels, "ordinal")).mae.value == approx(4 / 3)


def test_a_large_plot_is_binned_and_keeps_every_unit():
    plot = scored(*np.random.default_rng(0).normal(size=(2, 3000)), SCALE).plot
    assert len(plot) <= 900
    assert sum(point.units for point in plot) == 3000


def test_probability_curves_match_scikit_learn():
    random = np.random.default_rng(5)
    chances, sampled = random.random(300).round(2), random.choice([0.2, 1], 300)
    gold = (random.random(300) < chances).astype(int)
    curves = scored(gold.astype(str), chances, design={"probability": sampled}).curves["1"]
    weights = {"sample_weight": 1 / sampled}
    assert curves.average_precision.value == approx(metrics.average_precision_score(gold, chances, **weights))
    assert curves.brier.value == approx(metrics.brier_score_loss(gold, chances, **weights))
    precision, recall, thresholds = metrics.precision_recall_curve(gold, chances, **weights)
    found = [(point.threshold, point.precision, point.recall) for point in reversed(curves.precision_recall)]
    assert np.array(found) == approx(np.column_stack([thresholds, precision[:-1], recall[:-1]]))
    top = chances >= 0.9
    assert curves.calibration[-1].observed.value == approx(np.average(gold[top], weights=1 / sampled[top]))


def test_a_unit_wrongly_called_not_applicable_is_not_covered():
    score = scored([1.0, 2.0, 3.0, NOT_APPLICABLE], [1, 2, NOT_APPLICABLE, NOT_APPLICABLE], SCALE)
    assert (score.mae.value, score.coverage) == (0, 0.75)
