"""The questions that a model got wrong or had to skip."""

from django.shortcuts import get_object_or_404
from pydantic import Field

from assay.analogies.questions import word_key
from assay.analogies.results import SKIPPED, WRONG
from assay.figures import Figures
from evaluation.embeddings.options import MissChoice
from evaluation.models import AnalogyCheck


class Miss(Figures):
    section: str
    words: tuple[str, ...] = Field(description="The fourth was expected.")
    instead: list[str] = Field(description="Its wrong answers or, in a skipped question, a word it lacks.")
    seeds: int = Field(description="Under how many of the model's seeds it was missed.")


def misses(check: AnalogyCheck, choice: MissChoice) -> list[Miss]:
    models = check.checked.order_by("pk")
    seeds = get_object_or_404((models.filter(name=choice.model) if choice.model else models)[:1]).answers()
    letter, word = SKIPPED if choice.outcome == "skipped" else WRONG, word_key(choice.word or "", False)
    found = []
    for at, question in enumerate(check.analogy_set.questions()):
        outcomes = [seed.outcomes[at] for seed in seeds]
        # As in the figures, a question that one seed skips is skipped for all.
        if letter not in outcomes or (letter == WRONG and SKIPPED in outcomes):
            continue
        if choice.section and choice.section != question.section:
            continue
        if word and word not in (word_key(each, False) for each in question.words):
            continue
        said = [seed.words[at] for seed in seeds if seed.outcomes[at] == letter]
        found.append(
            Miss(
                section=question.section,
                words=question.words,
                instead=[*dict.fromkeys(said)],
                seeds=len(said),
            )
        )
    return found
