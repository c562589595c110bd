"""What a researcher asks for when drawing a sample."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from assay.inputs import Input, Name, Prose, Seed, id_lines
from assay.sampling.allocation import Allocation

# Far more than people can code, and small enough to store in one short transaction.
MAX_SAMPLE = 200_000

Size = Annotated[int, Field(ge=1, le=MAX_SAMPLE)]


class SampleDesign(Input):
    design: Literal["random", "stratified", "census", "list"] = "random"
    name: Name | None = None
    size: Size | None = None
    seed: Seed | None = Field(default=None, description="Drawn and stored if left out.")
    column: Name | None = Field(default=None, description="The metadata column to stratify by.")
    allocation: Allocation = "proportional"
    sizes: dict[str, Size] | None = Field(default=None, description="Units per stratum, in place of `size`.")
    ids: list[Prose] = Field(default=[], max_length=MAX_SAMPLE, description="A list, or one id a line.")
    for_training: bool = False
    keep_training_apart: bool = Field(
        default=True, description="Leave training units out of other samples, and theirs out of training."
    )

    @field_validator("ids", mode="before")
    @classmethod
    def _split_lines(cls, ids: object) -> object:
        return id_lines(ids) if isinstance(ids, str) else ids

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.design in ("random", "stratified") and not (self.size or self.sizes):
            raise ValueError("Say how many units to draw.")
        if (self.design == "list") != bool(self.ids):
            raise ValueError("A list of ids and the design “list” go together.")
        if self.design != "stratified" and (self.column or self.sizes):
            raise ValueError("A column or sizes per stratum need the design “stratified”.")
        if self.design in ("census", "list") and self.size:
            raise ValueError(f"The design “{self.design}” takes no size.")
        return self


class Enlargement(Input):
    size: Size = Field(description="The new total.")
    name: Name | None = None
