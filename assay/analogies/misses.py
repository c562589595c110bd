"""The questions that a model got wrong or had to skip."""

from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import Field

from assay.analogies.questions import Question
from assay.analogies.results import SKIPPED, WRONG, Answers
from assay.figures import Figures

MissKind = Literal["wrong", "skipped"]


class Miss(Figures):
    section: str
    words: tuple[str, ...] = Field(description="The fourth was expected.")
    instead: list[str] = Field(description="Its wrong answers or, in a skipped question, a word it lacks.")
    seeds: int = Field(description="Under how many of the model's seeds it was missed.")


def missed(questions: Sequence[Question], seeds: Sequence[Answers], kind: MissKind) -> Iterator[Miss]:
    letter = SKIPPED if kind == "skipped" else WRONG
    for at, question in enumerate(questions):
        # As in the figures, a question that one seed skips is skipped for all.
        if letter == WRONG and any(seed.outcomes[at] == SKIPPED for seed in seeds):
            continue
        if said := [seed.words[at] for seed in seeds if seed.outcomes[at] == letter]:
            instead = [*dict.fromkeys(said)]
            yield Miss(section=question.section, words=question.words, instead=instead, seeds=len(said))
