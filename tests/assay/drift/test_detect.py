import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

from assay.codebook import CANNOT_CODE, NOT_APPLICABLE, Category, Variable
from assay.drift.detect import detect_drift
from assay.drift.results import Drift
from assay.drift.scan import signed_root
from assay.errors import InputError

UNITS = 600
TOPIC = Variable(name="topic", categories=[Category(code=code) for code in "abc"])


def team(coders=5, *, own_orders=True, seed=0):
    """A long table of steady coders, 95% right."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "unit": np.tile(np.arange(UNITS), coders).astype(str),
            "coder": np.repeat([f"coder-{n}" for n in range(coders)], UNITS),
            "position": np.concatenate(
                [rng.permutation(UNITS) if own_orders else np.arange(UNITS) for _ in range(coders)]
            ),
            "truth": np.tile(rng.integers(3, size=UNITS), coders),
            "luck": rng.random(UNITS * coders),
            "slip": rng.integers(1, 3, UNITS * coders),
            "seconds": rng.lognormal(3, 0.4, UNITS * coders),
        }
    )
    return answer(table, 0.95)


def answer(table, accuracy):
    codes = (table.truth + table.slip * (table.luck > accuracy)) % 3
    return table.assign(topic=np.array(list("abc"), dtype=object)[codes])


def late(table, coder="coder-0"):
    return (table.coder == coder) & (table.position >= 300)


def check(table, variable=TOPIC):
    codings = table.set_index(["unit", "coder"])
    return detect_drift(codings, [variable], position=codings.position, seconds=codings.seconds)


def named(drift):
    return [(alert.measure, alert.coders) for alert in drift.alerts]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.integers(1, 500), min_size=4, max_size=4))
def test_statistic_is_the_g_test(cells):
    a, b, c, d = cells
    expected = chi2_contingency([[a, b], [c, d]], correction=True, lambda_="log-likelihood").statistic
    z = signed_root(*np.array([[a], [a + b], [c], [c + d]], dtype=float))[0]
    assert z**2 == pytest.approx(expected, abs=1e-8)
    assert z * (c / (c + d) - a / (a + b)) >= 0


@pytest.mark.parametrize("coders", [3, 5])
@pytest.mark.parametrize("own_orders", [True, False])
def test_names_only_the_coder_who_drifts(coders, own_orders):
    table = team(coders, own_orders=own_orders)
    drift = check(answer(table, np.where(late(table), 0.7, 0.95)))
    assert named(drift) == [("agreement", ["coder-0"])]
    alert = drift.alerts[0]
    assert abs(alert.first - 301) <= 40
    stretch = (table.coder == "coder-0") & table.position.between(alert.first - 1, alert.last - 1)
    truly_right = (table.luck <= np.where(late(table), 0.7, 0.95))[stretch].mean()
    assert (alert.before, alert.during) == pytest.approx((0.95, truly_right), abs=0.04)
    assert not alert.recovered
    assert Drift.model_validate_json(drift.model_dump_json()) == drift


def test_two_coders_are_named_as_a_pair():
    table = team(2)
    drift = check(answer(table, np.where(late(table), 0.65, 0.95)))
    assert named(drift) == [("agreement", ["coder-0", "coder-1"])]


def test_changing_partners_single_out_the_coder():
    table = team(3, own_orders=False)
    table = table[table.position % 3 != table.coder.str[-1].astype(int)]
    drift = check(answer(table, np.where(late(table), 0.4, 0.95)))
    assert named(drift) == [("agreement", ["coder-0"])]


def test_steady_teams_and_a_steadily_poor_coder_raise_nothing():
    for seed in range(10):
        table = team(seed=seed)
        assert check(answer(table, np.where(table.coder == "coder-0", 0.6, 0.95))).alerts == []


def test_harder_units_in_a_common_order_blame_no_single_coder():
    table = team(own_orders=False)
    drift = check(answer(table, np.where(table.position >= 300, 0.7, 0.95)))
    assert [len(alert.coders) for alert in drift.alerts] == [5]


def test_a_change_in_the_texts_is_no_change_in_a_coder():
    table = team(own_orders=False)
    table.loc[table.position >= 300, "truth"] = 0
    assert check(answer(table, 0.95)).alerts == []


def test_a_bad_spell_is_reported_as_over():
    table = team()
    spell = (table.coder == "coder-2") & table.position.between(200, 279)
    (alert,) = check(answer(table, np.where(spell, 0.4, 0.95))).alerts
    assert (alert.coders, alert.first, alert.last, alert.recovered) == (["coder-2"], 201, 280, True)


@pytest.mark.parametrize("value", ["b", CANNOT_CODE])
def test_a_sole_coder_who_leans_on_one_answer(value):
    table = team(1)
    table.loc[late(table) & (table.luck < 0.5), "topic"] = value
    alert = check(table).alerts[0]
    assert (alert.measure, alert.category) == ("share", value)
    assert alert.during > alert.before + 0.25


@pytest.mark.parametrize(("factor", "expected"), [(0.2, [("pace", ["coder-0"])]), (0.6, []), (3, [])])
def test_rushing_is_an_alert_and_practice_is_not(factor, expected):
    table = team()
    table.loc[late(table), "seconds"] *= factor
    assert named(check(table)) == expected


def test_numbers_that_shift():
    table = team()
    table["topic"] = table.truth * 10.0 + table.luck + 3 * late(table)
    drift = check(table, Variable(name="topic", type="interval"))
    assert named(drift) == [("agreement", ["coder-0"]), ("share", ["coder-0"])]


def test_label_sets_match_in_any_order():
    table = team(3)
    table["topic"] = [["a", "b"] if coder == "coder-0" else ("b", "a") for coder in table.coder]
    series = (
        check(table, TOPIC.model_copy(update={"type": "multilabel"})).coders["coder-0"].variables["topic"]
    )
    assert set(series.agreement) == set(series.shares["b"].own) == {1}
    assert list(series.shares) == ["a", "b"]


def test_series_match_a_count_by_hand():
    table = team(2)
    table.loc[table.luck < 0.1, "topic"] = NOT_APPLICABLE
    table.loc[table.luck.between(0.1, 0.2), "topic"] = None
    own, other = (table[table.coder == coder].set_index("unit") for coder in ("coder-0", "coder-1"))
    window = own[own.position.between(40, 99)]
    given = window[window.topic.isin(list("abc"))]
    both = given[other.topic[given.index].isin(list("abc"))]
    series = check(table.sample(frac=1, random_state=0)).coders["coder-0"]
    point, topic = series.positions.index(100), series.variables["topic"]
    assert topic.agreement[point] == round((both.topic == other.topic[both.index]).mean(), 3)
    assert topic.shares["a"].own[point] == round((given.topic == "a").mean(), 3)
    assert topic.shares["a"].others[point] == round((other.topic[both.index] == "a").mean(), 3)
    assert series.seconds[point] == round(window.seconds.median(), 2)


@pytest.mark.parametrize("units", [0, 5, 39])
def test_short_sequences_say_why_there_is_no_alert(units):
    table = team()
    assert "40 units" in check(table[table.position < units]).reason


def test_positions_must_match_the_codings():
    with pytest.raises(InputError, match="one position for each coding"):
        detect_drift(team().set_index(["unit", "coder"]), [TOPIC], position=[1, 2])
