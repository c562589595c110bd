"""What the analogy check finds."""

from typing import Literal

from pydantic import Field

from assay.analogies.options import Matching, Standard
from assay.figures import Estimate, Figures

CORRECT, WRONG, SKIPPED = "c", "w", "s"

Reach = Literal["reached", "missed", "undecided"]
Finding = Literal["equal", "different", "undecided"]
Outcome = Literal["comparable", "not comparable", "accurate enough", "not accurate enough", "undecided"]

REACH_TITLES = {"reached": "Reached", "missed": "Not reached", "undecided": "Cannot tell yet"}
FINDING_TITLES = {
    "equal": "Equal within the margin",
    "different": "They differ",
    "undecided": "Cannot be told apart yet",
}


class Shape(Figures):
    format: Literal["word2vec binary", "word2vec text", "GloVe"]
    words: int
    dimensions: int


class Answers(Figures):
    """What one file of vectors made of each question, in the questions' order."""

    shape: Shape
    matching: Matching
    # A letter for each: CORRECT, WRONG or SKIPPED.
    outcomes: str
    # The model's answer or, where the question was skipped, the first word that the model lacks.
    # There is no answer where a given word has a vector of zeros.
    words: list[str]


class Tally(Figures):
    questions: int
    answered: int
    skipped: int = Field(description="Questions with a word that the model lacks, under any of its seeds.")
    correct: int | float = Field(description="With several seeds, their mean.")
    wrong: int | float
    word_pairs: int = Field(description="What intervals rest on. Pairs around one word count as one.")
    accuracy: Estimate
    coverage: Estimate


class AnalogyScore(Tally):
    """One model on all the questions that it can answer."""

    sections: dict[str, Tally]
    seed_accuracies: list[float | None]
    shape: Shape
    matching: Matching


class ComparedModel(Figures):
    name: str
    tokens: int | None = Field(description="The size of its corpus, where that is known.")
    accuracy: Estimate = Field(description="On the shared questions, as are `sections` and `minimum`.")
    sections: dict[str, Estimate]
    minimum: Reach
    alone: AnalogyScore


class Gap(Figures):
    first: str
    second: str
    difference: Estimate = Field(description="The first's accuracy minus the second's.")
    p_holm: float | None
    finding: Finding


class ModelComparison(Figures):
    outcome: Outcome
    reasons: list[str]
    standard: Standard
    questions: int
    shared: int = Field(description="Questions that every model can answer.")
    word_pairs: int
    shared_by_section: dict[str, int]
    models: list[ComparedModel]
    gaps: list[Gap]
