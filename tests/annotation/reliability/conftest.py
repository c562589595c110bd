import random

import pytest

TOPICS = ["jobs", "prices", "trade"]
TONES = ["-1", "0", "1"]


@pytest.fixture
def answers_of():
    """`answers_of(unit, accuracy)` simulates a coding. Slips on the topic go between jobs and trade."""
    luck = random.Random(0)

    def answers(unit, accuracy=1.0):
        truth = random.Random(unit.key)
        relevant, topic, tone = truth.random() < 0.7, truth.choice(TOPICS), truth.choice(TONES)
        if luck.random() > accuracy:
            topic = {"jobs": "trade", "trade": "jobs"}.get(topic, topic)
        if luck.random() > accuracy:
            tone = luck.choice(TONES)
        return {"relevant": str(int(relevant)), "tone": tone} | ({"topic": topic} if relevant else {})

    return answers


@pytest.fixture
def coded(study, answers_of):
    """An open round of 120 units, in which coder-3 is careless."""
    accuracies = zip(study.coders, (0.97, 0.97, 0.3), strict=True)
    units = study.add_units(120)
    codings = [(unit, coder, answers_of(unit, accuracy)) for coder, accuracy in accuracies for unit in units]
    return study.add_round(codings, closed=False)
