"""What a researcher says to open a round."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from annotation.models import Round
from annotation.samples.design import Size
from assay.inputs import Id, Input, Name, Seed

MAX_CODERS = 200

Count = Annotated[int, Field(ge=1, le=10**9)]


class Design(Input):
    """How units are spread over coders."""

    kind: Literal["all", "rotation", "shared", "first_come"] = Field(
        default="all",
        description="all: everyone codes every unit. rotation: each unit gets a balanced choice of coders. "
        "shared: some units go to everyone and the rest are split. first_come: coders take from one pool.",
    )
    coders_per_unit: Annotated[int, Field(ge=1, le=MAX_CODERS)] | None = None
    shared_units: Count | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        for field, kinds in (("coders_per_unit", ("rotation", "first_come")), ("shared_units", ("shared",))):
            if (getattr(self, field) is None) == (self.kind in kinds):
                verb = "needs" if self.kind in kinds else "takes no"
                raise ValueError(f"The design “{self.kind}” {verb} {field}.")
        return self


class NewRound(Input):
    name: Name | None = None
    purpose: Round.Purpose = Round.Purpose.RELIABILITY
    sample: Id | None = Field(default=None, description="An existing sample. Or give `units`.")
    units: Size | Literal["all"] | None = Field(default=None, description="Draws a new random sample.")
    codebook_version: Count | None = Field(default=None, description="Its number. Default: the latest.")
    coders: Annotated[list[Id], Field(max_length=MAX_CODERS)] | None = Field(
        default=None, description="Members' ids. Default: all coders, or in a retest those of `retest_of`."
    )
    design: Design = Design()
    reference: Id | None = Field(
        default=None, description="The researcher who gives the right answers. Default, where needed: you."
    )
    pass_mark: Annotated[float, Field(gt=0, le=1)] | None = None
    gate: Id | None = Field(default=None, description="A training round that coders must pass first.")
    retest_of: Id | None = Field(default=None, description="The round whose units come back.")
    retest_units: Count | None = Field(
        default=None,
        description="How many units each coder gets again. Without `retest_of` they are from this round.",
    )
    known_sample: Id | None = Field(default=None, description="Units with known answers, to mix in.")
    seed: Seed | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        training = self.purpose == Round.Purpose.TRAINING
        if self.purpose == Round.Purpose.AUDIT:
            raise ValueError("An audit is opened on the gold set that it checks.")
        if self.purpose == Round.Purpose.RETEST:
            self._check_retest()
        elif (self.sample is None) == (self.units is None):
            raise ValueError("Give either a sample or a number of units.")
        elif self.retest_of and not self.retest_units:
            raise ValueError("Say how many units of the earlier round each coder gets again.")
        elif self.retest_units and not self.retest_of and self.design.kind == "first_come":
            raise ValueError(
                "In a first-come round nobody knows in advance who codes what, so take the retests "
                "from an earlier round."
            )
        if self.pass_mark and not training:
            raise ValueError("Only a training round has a pass mark.")
        if training and (self.design.kind != "all" or self.retest_units or self.known_sample):
            raise ValueError("In a training round everyone codes every unit, and nothing is mixed in.")
        return self

    def _check_retest(self) -> None:
        if self.retest_of is None:
            raise ValueError("Say which round the retest repeats.")
        own = (self.sample, self.units, self.codebook_version, self.known_sample, self.reference)
        if any(own) or self.design != Design():
            raise ValueError("A retest takes its units and codebook from the round that it repeats.")
