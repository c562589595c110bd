"""What a researcher asks of a gold set."""

from typing import Annotated, Literal

from pydantic import Field, StrictFloat, StrictStr, StringConstraints

from assay.gold.rules import Method
from assay.inputs import Id, Input, Name, Prose, Seed
from assay.scoring.options import Target

Reason = Annotated[Prose, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]

Part = Literal["all", "development", "test"]


class Rule(Input):
    name: Name
    method: Method | None = Field(default=None, description="By default majority, or the mean for numbers.")


class CodeMapping(Input):
    """What a category of an earlier codebook version is called in the latest one among the rounds."""

    version: int
    variable: Name
    old: Name
    new: Name


class NewGoldSet(Input):
    name: Name | None = None
    rounds: list[Id] = Field(min_length=1, max_length=200)
    variables: list[Rule] | None = Field(default=None, min_length=1, description="By default, all.")
    mappings: list[CodeMapping] = Field(default=[], max_length=20_000)


class Split(Input):
    test_share: float | None = Field(
        default=None, gt=0, lt=1, description="The share of units whose scores stay sealed until revealed."
    )
    seed: Seed | None = Field(default=None, description="Drawn and stored if left out.")


class Freezing(Split):
    undecided: Literal["refuse", "leave_out"] = Field(
        default="refuse", description="leave_out freezes although units are undecided; scores then say so."
    )


class Decision(Input):
    unit: Annotated[Prose, Field(max_length=2000)]
    variable: Name
    label: StrictFloat | StrictStr | list[Name] | None = Field(
        description="A code, a number, a list of codes or “[cannot code]”. Null withdraws a decision."
    )
    reason: Reason


class TieBreak(Input):
    coders: list[Id] = Field(default=[], max_length=1000, description="Members' ids. By default, all coders.")


class Correction(Input):
    note: Reason = Field(description="Why it needs correcting.")


class VariableTarget(Target):
    variable: Name
