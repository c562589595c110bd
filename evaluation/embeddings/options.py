"""What users send."""

from pydantic import Field, field_validator

from assay.analogies.misses import MissKind
from assay.analogies.options import MAX_MODELS, Matching, Standard, Training
from assay.figures import Figures
from assay.inputs import Id, Input, Name, Prose


class NewVectors(Input):
    name: Name | None = Field(None, description="By default, the file's name.")
    tokens: int | None = Field(None, ge=1, lt=2**53, description="The size of the corpus it was trained on.")


class NewAnalogySet(Input):
    name: Name | None = Field(None, description="By default, the file's name.")
    encoding: Name | None = None


class NewTraining(Training):
    column: Name = Field(description="The metadata column whose values are the groups.")
    groups: list[Name] = Field([], max_length=MAX_MODELS, description="By default, all.")

    @field_validator("groups", mode="before")
    @classmethod
    def _one_on_each_line(cls, groups: object) -> object:
        return [line for line in groups.splitlines() if line.strip()] if isinstance(groups, str) else groups


class NewCheck(Matching, Standard):
    embeddings: list[Id] = Field(max_length=MAX_MODELS)
    analogy_set: Id | None = Field(None, description="By default, Assay's small English one.")
    name: Name | None = None


class MissChoice(Figures):
    """Not an `Input`, since it shares its query with the page number."""

    model: Prose | None = Field(None, description="A name. By default, the first.")
    section: Prose | None = None
    outcome: MissKind = "wrong"
    word: Name | None = Field(None, description="Only questions that have this word.")
