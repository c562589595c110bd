"""What users say about a run and how to score it."""

import datetime
import json

from pydantic import Field, JsonValue, field_validator

from annotation.samples.design import Size
from assay.inputs import HALF_CHARACTER, Input, Name, Prose, Seed, id_lines
from assay.sampling.allocation import Allocation
from assay.scoring.options import Reading
from assay.tables import PredictionsLayout, ReadOptions

MAX_PARAMETER_BYTES = 100_000


class RunDescription(Input):
    name: Name | None = Field(default=None, description="By default the model's, or else the file's.")
    model: Prose = Field(default="", max_length=200)
    version: Prose = Field(default="", max_length=200)
    prompt: Prose = Field(default="", max_length=100_000)
    parameters: dict[str, JsonValue] = Field(default={}, description="Such as the temperature.")
    date: datetime.date | None = Field(default=None, description="When the model made the predictions.")
    training_units: list[Prose] = Field(
        default=[], description="Ids of units that the model was trained on or shown. They are not scored."
    )
    saw_examples: bool = Field(
        default=True, description="Whether it saw the codebook's examples. If so, those units are not scored."
    )

    @field_validator("training_units")
    @classmethod
    def _split_lines(cls, ids: list[str]) -> list[str]:
        return list(dict.fromkeys(line for text in ids for line in id_lines(text)))

    @field_validator("parameters")
    @classmethod
    def _check_size(cls, parameters: dict[str, JsonValue]) -> dict[str, JsonValue]:
        text = json.dumps(parameters, allow_nan=False)
        if len(text) > MAX_PARAMETER_BYTES or "\\u0000" in text:
            raise ValueError(f"Parameters are JSON of up to {MAX_PARAMETER_BYTES:,} bytes, with no NUL.")
        if HALF_CHARACTER.search(json.dumps(parameters, ensure_ascii=False)):
            raise ValueError("The parameters hold half of a character, such as a cut emoji.")
        return parameters


class Scoring(Input):
    gold_set: int | None = Field(default=None, description="By default, the one that was frozen last.")
    readings: dict[Name, Reading] = Field(
        default={}, description="By variable: a mapping, cut points or a threshold. Others keep their last."
    )


class RunFile(ReadOptions, PredictionsLayout):
    variable: Name | None = Field(
        default=None, description="The variable that a column called value, label or prediction holds."
    )


class NewRun(RunDescription, Scoring, RunFile):
    pass


class SampleByPredictions(Input):
    variable: Name
    size: Size
    allocation: Allocation = "equal"
    name: Name | None = None
    seed: Seed | None = None
