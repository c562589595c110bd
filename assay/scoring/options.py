"""What a user chooses about a score."""

from typing import Literal, Self

from pydantic import Field, model_validator

from assay.inputs import Input, Name

# How much worse than a coder a model may be in the alternative annotator test.
EPSILON = {"experts": 0.2, "skilled": 0.15, "crowd": 0.1}

Metric = Literal[
    "f1",
    "precision",
    "recall",
    "macro_f1",
    "micro_f1",
    "weighted_f1",
    "accuracy",
    "balanced_accuracy",
    "mcc",
    "kappa",
    "alpha",
    "pearson",
    "spearman",
    "kendall",
    "mae",
    "rmse",
]
CATEGORY_METRICS: tuple[Metric, ...] = ("f1", "precision", "recall")
ERROR_METRICS = ("mae", "rmse")


class Reading(Input):
    """How a run's raw values for one variable become answers."""

    mapping: dict[str, str] = Field(
        default={}, max_length=10_000, description="From a raw value, in any case, to a category or number."
    )
    cuts: list[float] = Field(
        default=[], description="Rising cut points that sort numbers into the categories, in codebook order."
    )
    on_cut: Literal["middle", "upper", "lower"] = Field(
        default="middle",
        description="Where a number equal to a cut point goes: by default, the middle's side.",
    )
    threshold: float | None = Field(
        default=None, ge=0, le=1, description="A probability of this or more is a yes. The default is 0.5."
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.cuts != sorted(set(self.cuts)):
            raise ValueError("Cut points must rise.")
        if self.cuts and self.threshold is not None:
            raise ValueError("Give cut points or a threshold, not both.")
        return self


class Target(Input):
    """What a model must reach on one variable, set before it is scored."""

    threshold: float
    metric: Metric | None = Field(
        default=None, description="By default, the figure that the score leads with."
    )
    category: Name | None = Field(default=None, description="For f1, precision and recall.")
