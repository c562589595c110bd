"""What the planner is asked, and what it answers."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from assay.figures import Estimate, Figures
from assay.formatting import figure
from assay.inputs import Input

MAX_UNITS = 20_000
LOWEST_ALPHA = 0.05
CODERS = (1, 2, 3, 5)
# A bias that would show as 0.000 to 0.002 has no direction worth naming.
NEGLIGIBLE = 0.0025

Errors = Literal["independent", "hard units"]
Prevalence = Annotated[float, Field(ge=0.001, le=0.999, description="The share of units in the category.")]
Alpha = Annotated[float, Field(ge=LOWEST_ALPHA, le=1, description="Krippendorff's alpha between the coders.")]
F1 = Annotated[float, Field(ge=0.05, le=1, description="The model's true F1, against error-free labels.")]
Threshold = Annotated[float, Field(ge=0.05, le=0.99, description="The F1 that the model must reach.")]
Seconds = Annotated[float, Field(gt=0, le=36_000, description="That one coder takes for one unit.")]


class Preferences(Input):
    risk: float = Field(default=0.05, ge=0.001, le=0.25, description="The most for either wrong decision.")
    rule: Literal["figure", "interval"] = Field(
        default="figure", description="What must reach the threshold: measured F1, or its whole 95% interval."
    )
    errors: Errors = Field(
        default="independent", description="Whether coders err on any unit alike, or mostly near the edge."
    )
    training_hours: float = Field(default=10, gt=0, le=10_000, description="Of all coders together.")
    trained_alpha: Alpha | None = Field(default=None, description="By default, a third of the way to 1.")


class Study(Preferences):
    prevalence: Prevalence
    alpha: Alpha
    f1: F1
    threshold: Threshold
    seconds_per_unit: Seconds = 30

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.f1 == self.threshold:
            raise ValueError(
                "The F1 that you hope for equals the threshold, so no sample could tell them apart. "
                "Hope for more, or ask for less."
            )
        if self.trained_alpha is not None and self.trained_alpha < self.alpha:
            raise ValueError("Alpha after training cannot be lower than alpha before it.")
        return self


class Option(Figures):
    """One way to code a gold set."""

    units: int
    coders: int = Field(description="Per unit. With two, a third settles their ties.")
    alpha: float
    hours: float = Field(description="Of coding, and of training where the option has it.")
    error: float = Field(description="The expected distance between measured and true F1.")
    bias: float = Field(description="Expected measured F1 minus true F1.")
    false_fail: float = Field(description="That a model with `good_f1` does not pass.")
    false_pass: float = Field(description="That a model with `poor_f1` passes.")
    risk: float = Field(description="The larger of the two.")
    clear_pass: float = Field(description="That the whole interval of the good model is above the threshold.")
    cases: float = Field(description="Expected units in the category, or outside it if those are fewer.")
    meets: bool = Field(description="The risk is acceptable, and there are enough cases.")


class Training(Figures):
    """The same hours spent in two ways."""

    start: Option
    trained: Option
    enlarged: Option
    better: Literal["training", "units", "neither"]
    cheapest_after: Option | None = Field(description="Its hours include the training.")

    @property
    def choices(self) -> list[tuple[str, Option]]:
        return [("Neither", self.start), ("More training", self.trained), ("More units", self.enlarged)]


class Plan(Figures):
    study: Study
    coder_accuracy: float
    good_f1: float = Field(description="As far above the threshold as the hoped-for F1 is from it.")
    poor_f1: float = Field(description="As far below it.")
    cheapest: Option | None = Field(description="Null where no design meets the risk.")
    on_hard_units: Option | None = Field(description="The cheapest design, if errors gather on hard units.")
    cheapest_by_coders: dict[int, Option | None]
    options: list[Option] = Field(description="Across sample sizes and coders per unit.")
    training: Training
    advised_units: int = Field(description="What a gold set needs at this alpha to be called fit.")
    notes: list[str]


class Gap(Figures):
    """How far a score is likely to be from the model's true F1, given its own gold set."""

    title: str = Field(description="The figure that it is about.")
    size: Estimate = Field(description="The expected distance, from coders' errors and sampling together.")
    bias: Estimate = Field(description="From coders' errors. Below 0, the score understates the model.")
    sampling: Estimate = Field(description="The expected distance with error-free coders.")
    direction: Literal["downward", "upward", "either way", "unknown"]
    raised_threshold: float | None = Field(description="The threshold plus `size`. No verdict rests on it.")
    notes: list[str]

    @property
    def summary(self) -> str:
        chance = (
            f"With error-free coders, chance alone would leave a gap of about {figure(self.sampling.value)}."
        )
        if self.sampling.value is None:
            chance = str(self.sampling.reason)
        if self.bias.value is None:
            return f"{self.bias.reason} {chance}"
        if abs(self.bias.value) < NEGLIGIBLE:
            effect = f"hardly move {self.title}"
        else:
            verb = "lower" if self.bias.value < 0 else "raise"
            effect = f"{verb} {self.title} by about {figure(abs(self.bias.value))}"
        return (
            f"Wrong gold labels are expected to {effect}. {chance} This assumes that the coders "
            "err independently of each other and of the model. Errors that the model shares would flatter it."
        )
