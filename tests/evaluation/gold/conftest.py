import pytest

from tests.gold import draft_gold

JOBS = {"relevant": "1", "topic": "jobs", "tone": "1"}
TRADE = {"relevant": "1", "topic": "trade", "tone": "1"}
OFF_TOPIC = {"relevant": "0", "tone": "1"}


@pytest.fixture
def voted(study):
    """Two coders. They agree on u1 and u4, differ on the topic of u2, and on whether u3 is relevant."""
    pairs = [(JOBS, JOBS), (JOBS, TRADE), (TRADE, OFF_TOPIC), (OFF_TOPIC, OFF_TOPIC)]
    units = study.add_units(8)
    return study.add_round(
        [
            (unit, coder, answers)
            for unit, pair in zip(units, pairs, strict=False)
            for coder, answers in zip(study.coders, pair, strict=False)
        ]
    )


@pytest.fixture
def draft(study, voted):
    return draft_gold(study, [voted])


@pytest.fixture
def post(study, api):
    """`post(gold_set, "freeze/", **body)` as the researcher."""
    client = api(study.researcher)
    return lambda gold_set, path, **body: client.post(study.api(f"gold-sets/{gold_set.pk}/{path}"), body)


@pytest.fixture
def get(study, api):
    client = api(study.researcher)
    return lambda gold_set, path="": client.get(study.api(f"gold-sets/{gold_set.pk}/{path}"))
