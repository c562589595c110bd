"""What a user can say about an import of texts or codings. All of it is optional."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from annotation.imports.samples import SampleChoice
from assay.inputs import Id, Name
from assay.tables import CodingsLayout, ReadOptions, UnitsLayout, VariableHint


def _hint(given: object) -> object:
    if not isinstance(given, str):
        return given
    return VariableHint.parse(given) if ":" in given else {"name": given}


class UnitsOptions(ReadOptions, UnitsLayout):
    overwrite_metadata: bool = Field(
        default=False, description="Replace a value that a unit already has. By default it is kept."
    )


class CodebookChoice(SampleChoice):
    codebook_version: int | None = Field(default=None, ge=1, lt=2**31, description="By default the latest.")
    variables: list[Annotated[VariableHint, BeforeValidator(_hint)]] = Field(
        default=[],
        description="The variables to read, each an object or NAME:LEVEL. They draft a missing codebook.",
    )


class CodingsOptions(ReadOptions, CodingsLayout, CodebookChoice):
    name: Name | None = Field(default=None, description="The round's name. By default the file's.")
    purpose: Literal["training", "reliability", "production"] = "reliability"
    retest_of: Id | None = Field(
        default=None, description="The id of the round whose coders code its units again here."
    )
    later_rounds: Literal["separate", "retest"] = Field(
        default="separate", description="Whether a file's later rounds are retests of its first."
    )
    reference: Name | None = Field(default=None, description="The coder whose answers are the reference.")

    @model_validator(mode="after")
    def _one_kind_of_retest(self) -> Self:
        if self.repeats == "retest" and (self.retest_of or self.later_rounds == "retest"):
            raise ValueError("A round that is a retest cannot hold retests of its own.")
        return self
