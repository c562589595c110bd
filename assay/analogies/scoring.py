"""One model's accuracy and coverage, by section and overall."""

from collections.abc import Sequence

import numpy as np

from assay.analogies.intervals import PairDesign, number_pairs, seed_spread
from assay.analogies.questions import Question
from assay.analogies.results import CORRECT, SKIPPED, AnalogyScore, Answers, Tally
from assay.arrays import Mask
from assay.figures import Estimate


class Exam:
    """The questions' word pairs and sections, worked out once for all models."""

    def __init__(self, questions: Sequence[Question]) -> None:
        self.pairs = number_pairs(questions)
        numbers: dict[str, int] = {}
        sections = np.array([numbers.setdefault(each.section, len(numbers)) for each in questions])
        self.sections: dict[str, Mask] = {name: sections == number for name, number in numbers.items()}


class Marks:
    """A model's outcomes, as seeds x questions."""

    def __init__(self, seeds: Sequence[Answers]) -> None:
        outcomes = np.array([np.frombuffer(seed.outcomes.encode(), np.uint8) for seed in seeds])
        self.seeds = seeds
        self.hits = (outcomes == ord(CORRECT)).astype(float)
        self.answered: Mask = (outcomes != ord(SKIPPED)).all(axis=0)

    def accuracy(self, design: PairDesign, among: Mask, undefined: str) -> Estimate:
        hits = self.hits[:, among]
        return design.share(hits.mean(axis=0), seed_spread(hits), undefined)


def score_model(exam: Exam, marks: Marks) -> AnalogyScore:
    overall = _tally(exam, marks, np.ones(len(exam.pairs), bool))
    return AnalogyScore(
        **dict(overall),
        sections={name: _tally(exam, marks, among) for name, among in exam.sections.items()},
        seed_accuracies=[hits[marks.answered].mean() if overall.answered else None for hits in marks.hits],
        shape=marks.seeds[0].shape,
        matching=marks.seeds[0].matching,
    )


def _tally(exam: Exam, marks: Marks, among: Mask) -> Tally:
    answered = among & marks.answered
    design, asked = PairDesign(exam.pairs[answered]), PairDesign(exam.pairs[among])
    mean = float(marks.hits[:, answered].sum() / len(marks.hits))
    correct = int(mean) if mean.is_integer() else mean
    return Tally(
        questions=asked.questions,
        answered=design.questions,
        skipped=asked.questions - design.questions,
        correct=correct,
        wrong=design.questions - correct,
        word_pairs=design.word_pairs,
        accuracy=marks.accuracy(design, answered, "Every question has a word that the model lacks."),
        coverage=asked.share(marks.answered[among].astype(float)),
    )
