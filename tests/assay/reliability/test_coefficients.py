import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from pytest import approx
from scipy.stats import f_oneway
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, cohens_kappa, fleiss_kappa

from assay.reliability.results import VariableDetail
from tests.assay.reliability.builders import LEVELS, detail_of, simulated, tables

SHROUT_FLEISS = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]


@given(tables(gaps=False))
def test_pooled_coefficients_on_complete_data(table):
    found = detail_of(table)
    assert found.fleiss_kappa.value == approx(fleiss_kappa(aggregate_raters(table.astype(int))[0]))
    assert found.percent_agreement.value == approx(np.mean(np.ptp(table, axis=1) == 0))
    assert found.holsti.value == approx(np.mean([a == b for a, b in itertools.combinations(table.T, 2)]))
    assert found.scott_pi.value == (found.fleiss_kappa.value if table.shape[1] == 2 else None)


@settings(max_examples=25)
@given(tables(coders=(2, 4)))
def test_cohens_kappa_is_scikit_learns_mean_over_pairs(table):
    found = detail_of(table, "ordinal")
    pairs = [np.array([a, b])[:, ~np.isnan(a + b)] for a, b in itertools.combinations(table.T, 2)]
    for figure, weights in [("cohen", None), ("linear", "linear"), ("quadratic", "quadratic")]:
        expected = np.mean([cohen_kappa_score(*pair, labels=range(5), weights=weights) for pair in pairs])
        assert getattr(found, f"{figure}_kappa").value == approx(expected)


def test_kappa_takes_unit_weights():
    table, weights = simulated(40, 2, (0.5, 0.3, 0.2), 0.7), np.arange(1.0, 41)
    found = detail_of(table, weights=pd.Series(weights, [f"u{unit:04}" for unit in range(40)]))
    assert found.cohen_kappa.value == approx(cohen_kappa_score(*table.T, sample_weight=weights))


def test_weighted_kappa_keeps_unused_points():
    assert detail_of([[0, 1], [1, 0], [4, 4], [4, 1]], "ordinal").quadratic_kappa.value == approx(
        0.5417, abs=5e-5
    )


def test_kappas_interval_is_statsmodels_in_a_large_sample():
    table = simulated(2000, 2, (0.6, 0.3, 0.1), 0.8)
    expected = cohens_kappa(np.histogram2d(*table.T, bins=3)[0])
    found = detail_of(table).cohen_kappa
    assert [found.low, found.high] == approx([expected.kappa_low, expected.kappa_upp], abs=0.004)


@given(tables())
def test_gwet_follows_its_definition(table):
    found = detail_of(table, "ordinal")
    counts = np.array([[np.sum(row == value) for value in range(5)] for row in table])
    counts = counts[counts.sum(axis=1) > 1]
    size = counts.sum(axis=1)
    shares = (counts / size[:, None]).mean(axis=0)
    quadratic = 1 - np.subtract.outer(range(5), range(5)) ** 2 / 16
    for figure, weights in [(found.gwet_ac1, np.eye(5)), (found.gwet_ac2, quadratic)]:
        observed = np.mean((counts * (counts @ weights - 1)).sum(axis=1) / (size * (size - 1)))
        chance = weights.sum() / 20 * np.sum(shares * (1 - shares))
        assert figure.value == approx((observed - chance) / (1 - chance))


def test_icc_of_shrout_and_fleiss():
    found = detail_of(SHROUT_FLEISS, "interval")
    values = [found.icc.value, found.icc_agreement.value, found.icc_consistency.value]
    assert values == approx([0.17, 0.29, 0.71], abs=0.005)


def test_one_way_icc_with_gaps_follows_the_anova():
    table = np.array(SHROUT_FLEISS, dtype=float)
    table[0, 1] = table[3, :2] = np.nan
    groups = [row[~np.isnan(row)] for row in table]
    sizes, f = np.array([len(group) for group in groups]), f_oneway(*groups).statistic
    coders = (sizes.sum() - sizes @ sizes / sizes.sum()) / 5
    found = detail_of(table, "interval")
    assert found.icc.value == approx((f - 1) / (f + coders - 1))
    assert "every unit" in found.icc_agreement.reason


def test_every_interval_matches_the_spread_between_samples():
    for kind in ("ordinal", "interval"):
        found = [detail_of(simulated(150, 3, [0.2] * 5, 0.8, seed), kind).coefficients for seed in range(40)]
        for title in found[0].keys() - {"Scott's pi"}:
            width = np.mean([each[title].high - each[title].low for each in found])
            assert width == approx(3.92 * np.std([each[title].value for each in found]), rel=0.3), title


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", LEVELS)
@given(table=tables(coders=(1, 3)))
def test_any_codings_give_figures_that_go_to_json_and_back(kind, table):
    found = detail_of(table[2:6], kind)
    assert VariableDetail.model_validate_json(found.model_dump_json()) == found
    for figure in found.coefficients.values():
        assert figure.low is None or figure.low <= figure.value <= figure.high <= 1
