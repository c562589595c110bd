"""Invented news items, each with the answers that the codebook gives for it."""

import re
from dataclasses import dataclass, field
from datetime import date, timedelta
from importlib.resources import files
from random import Random
from typing import Any

import yaml

from assay.codebook import Answers

TONES = {"negative": "-1", "neutral": "0", "positive": "1"}
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
TOPIC_WEIGHTS = {"housing": 6, "transport": 5, "energy": 3, "schools": 3, "health": 4}
# Outlets differ in tone, so that shares by group have something to show. In the order of news.yaml.
TONE_WEIGHTS = ((4, 3, 4), (3, 3, 5), (6, 2, 3), (4, 4, 3))
OTHER_NEWS_SHARE = 0.15


@dataclass
class Item:
    text: str
    truth: Answers
    # By variable: the wrong answer that this text invites.
    lures: Answers = field(default_factory=dict)
    metadata: dict[str, str] = field(default_factory=dict)


def read_yaml(name: str) -> Any:
    return yaml.safe_load((files(__package__) / name).read_text(encoding="utf-8"))


def write_news(count: int, year: int, rng: Random) -> dict[str, Item]:
    """`count` different items by id, in the order of their dates."""
    parts = read_yaml("news.yaml")
    outlets = parts["outlets"]
    tone_weights = dict(zip(outlets, TONE_WEIGHTS, strict=True))
    items: dict[str, Item] = {}
    while len(items) < count:
        outlet = rng.choices(list(outlets), list(outlets.values()))[0]
        if rng.random() < OTHER_NEWS_SHARE:
            item = _other_news(parts, rng)
        else:
            item = _service_news(parts, rng.choices(list(TONES), tone_weights[outlet])[0], rng)
        item.text = re.sub(r"\[(.+?)]", lambda choice: rng.choice(choice[1].split("/")), item.text)
        item.text = item.text.format(place=rng.choice(parts["places"]), day=rng.choice(WEEKDAYS))
        mood = rng.gauss(50 + 16 * float(str(item.truth.get("tone", 0))), 13)
        item.metadata = {"outlet": outlet, "reader_mood": f"{min(max(mood, 0), 100):.0f}"}
        items.setdefault(item.text, item)
    for place, item in enumerate(items.values()):
        item.metadata["date"] = str(date(year, 1, 1) + timedelta(days=365 * place // count))
    return {f"n{number:04}": item for number, item in enumerate(items.values(), 1)}


def _other_news(parts: dict[str, Any], rng: Random) -> Item:
    kind = rng.choice(parts["other"])
    lead, _, touched = rng.choice(kind["leads"]).partition(" ~ ")
    lures: Answers = {"service": "yes", "topic": touched} if touched else {}
    return Item(f"{lead} {rng.choice(kind['endings'])}", {"service": "no"}, lures)


def _service_news(parts: dict[str, Any], tone: str, rng: Random) -> Item:
    topic = rng.choices(list(TOPIC_WEIGHTS), list(TOPIC_WEIGHTS.values()))[0]
    lead, _, touched = rng.choice(parts["leads"][topic][tone]).partition(" ~ ")
    sentences = [lead]
    lures: Answers = {"topic": touched} if touched else {}
    voices = rng.sample(list(parts["speakers"]), rng.choices((0, 1, 2), (1, 5, 4))[0])
    amount = 0
    if not voices or rng.random() < 0.55:
        amount = rng.randrange(10, 95, 5) if tone == "neutral" else _large_amount(rng)
        spelt = f"£{amount / 1000:g} million" if amount >= 1000 else f"£{amount},000"
        sentences.append(rng.choice(parts["sums"][tone]).format(sum=spelt))
        if amount >= 1000:
            lures["amount"] = amount / 1000
    if voices:
        reactions = rng.sample(parts["reactions"][tone], len(voices))
        if doubted := rng.random() < 0.25:
            reactions[-1] = rng.choice(parts["doubts"][tone])
            lures["tone"] = "0" if tone != "neutral" else "-1" if "feared" in reactions[-1] else "1"
        clauses = [
            f"{rng.choice(parts['speakers'][voice])} {reaction}"
            for voice, reaction in zip(voices, reactions, strict=True)
        ]
        sentence = (", but " if doubted else rng.choice((", and ", ", while "))).join(clauses)
        sentences.append(f"{sentence[0].upper()}{sentence[1:]}.")
    if amount and "council" in sentences[1] and "officials" not in voices:
        lures["voices"] = ["officials", *voices]
    truth: Answers = {
        "service": "yes",
        "topic": topic,
        "tone": TONES[tone],
        "amount": amount,
        "voices": voices,
    }
    return Item(" ".join(sentences), truth, lures)


def _large_amount(rng: Random) -> int:
    return rng.randrange(1100, 3000, 100) if rng.random() < 0.2 else rng.randrange(80, 950, 10)
