"""The units behind a score: the error browser's rows."""

from typing import Literal

from pydantic import Field

from assay.codebook import Answer
from assay.figures import Figures
from assay.inputs import Prose
from evaluation.scores.questions import Question


class UnitsQuestion(Question):
    outcome: Literal["errors", "all"] = "errors"
    gold: Prose | None = Field(default=None, description="With `predicted`, a cell of the confusion matrix.")
    predicted: Prose | None = None
    other: int | None = Field(default=None, description="Another score: list the units where the two differ.")
    limit: int = Field(default=50, ge=1, le=1000)
    offset: int = Field(default=0, ge=0, lt=2**53)


class ScoredUnit(Figures):
    unit: str
    repetition: str
    text: str | None
    gold: str | None
    votes: list[Answer]
    predicted: str
    raw: str | None
    outcome: str
    other_predicted: str | None = None
    other_outcome: str | None = None


class ScoredUnits(Figures):
    items: list[ScoredUnit]
    count: int
