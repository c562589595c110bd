"""Corrected figures. This module is light enough for the web process to import at its start."""

from pydantic import Field

from assay.figures import Estimate, Figures

MODEL_TITLES = {
    "even": "Independent errors",
    "uneven": "Independent errors, uneven",
    "difficulty": "Errors on hard units",
    "mixed": "Errors on hard units, and slips",
}


class Rates(Figures):
    f1: Estimate
    precision: Estimate
    recall: Estimate

    @classmethod
    def undefined(cls, reason: str) -> Rates:
        nothing = Estimate.undefined(reason)
        return cls(precision=nothing, recall=nothing, f1=nothing)


class ModelFit(Figures):
    weight: float
    f1: float
    plausible: bool = Field(description="Whether the votes leave it open, so that it widens the bounds.")


class Correction(Figures):
    overall: Rates = Field(description="Of a binary variable's positive category, else the macro averages.")
    categories: dict[str, Rates]
    units: int
    assumes: str
    notes: list[str]
    seed: int


class VoteCorrection(Correction):
    units_with_two_votes: int = Field(description="Or more.")
    is_range: bool = Field(description="Too few units have a third vote for the value to be pinned down.")
    fits: dict[str, dict[str, ModelFit]] = Field(description="By category, each model of the coders' errors.")


class AuditCorrection(Correction):
    audited: int
    differing: int = Field(description="Audited units on which the auditor and the gold label differ.")
