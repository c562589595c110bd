"""The options of the analyses, as pages and API take them."""

from typing import Literal

from pydantic import Field

from assay.inputs import Input, Name
from evaluation.gold.options import Part


class Question(Input):
    variable: Name | None = Field(default=None, description="By default, the first.")
    part: Part | None = None


class GroupsQuestion(Question):
    column: Name = Field(description="A metadata column.")


class SharesQuestion(Question):
    column: Name | None = Field(default=None, description="A metadata column, for shares by group too.")


class CriterionQuestion(Question):
    measure: Name = Field(description="The metadata column that holds the outside measure.")
    by: Name | None = Field(default=None, description="A metadata column: correlate its groups' means.")
    category: Name | None = Field(default=None, description="For a nominal variable, the one to look for.")


class CodersQuestion(Question):
    skill: Literal["experts", "skilled", "crowd"] = Field(
        default="crowd", description="Sets how much worse than a coder the model may be: 0.2, 0.15 or 0.1."
    )
