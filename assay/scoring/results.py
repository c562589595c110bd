"""A run's score, as it is stored and shown."""

from typing import Annotated, Literal, TypeVar

from pydantic import Field

from assay.codebook import VariableType
from assay.display import Tabular
from assay.figures import Estimate, Figures
from assay.scoring.options import Metric

# The confusion matrix's column for missing and invalid predictions.
NO_ANSWER = "[no answer]"
# The units that a figure leaves out may be the hard ones. Past this share, it cannot be taken at its word.
MAX_SKIPPED = 0.05

METRIC_TITLES = {
    "f1": "F1",
    "precision": "Precision",
    "recall": "Recall",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "macro_f1": "Macro F1",
    "macro_precision": "Macro precision",
    "macro_recall": "Macro recall",
    "micro_f1": "Micro F1",
    "micro_precision": "Micro precision",
    "micro_recall": "Micro recall",
    "weighted_f1": "Weighted F1",
    "weighted_precision": "Weighted precision",
    "weighted_recall": "Weighted recall",
    "mcc": "Matthews correlation",
    "pearson": "Pearson's r",
    "spearman": "Spearman's rho",
    "kendall": "Kendall's tau-b",
    "mae": "Mean absolute error",
    "rmse": "Root mean squared error",
    "kappa": "Cohen's kappa",
    "alpha": "Krippendorff's alpha",
}

# Not a `type` statement: pydantic ignores a field's options in one.
T = TypeVar("T")
# A figure that the variable's type does not have is left out of the JSON.
IfRelevant = Annotated[T | None, Field(exclude_if=lambda figure: figure is None)]


class CategoryScore(Figures):
    support: int = Field(description="Gold units in the category.")
    precision: Estimate
    recall: Estimate
    f1: Estimate


class Metrics(Figures):
    """The figures on one set of units: weighted by the design, and averaged over repetitions."""

    units: int
    categories: dict[str, CategoryScore] = {}
    accuracy: IfRelevant[Estimate] = None
    balanced_accuracy: IfRelevant[Estimate] = None
    macro_f1: IfRelevant[Estimate] = None
    macro_precision: IfRelevant[Estimate] = None
    macro_recall: IfRelevant[Estimate] = None
    micro_f1: IfRelevant[Estimate] = None
    micro_precision: IfRelevant[Estimate] = None
    micro_recall: IfRelevant[Estimate] = None
    weighted_f1: IfRelevant[Estimate] = None
    weighted_precision: IfRelevant[Estimate] = None
    weighted_recall: IfRelevant[Estimate] = None
    mcc: IfRelevant[Estimate] = None
    pearson: IfRelevant[Estimate] = None
    spearman: IfRelevant[Estimate] = None
    kendall: IfRelevant[Estimate] = None
    mae: IfRelevant[Estimate] = None
    rmse: IfRelevant[Estimate] = None
    kappa: IfRelevant[Estimate] = None
    alpha: IfRelevant[Estimate] = None

    @property
    def overall(self) -> dict[str, Estimate]:
        """The figures that this variable has, in the order of METRIC_TITLES."""
        return {name: figure for name in METRIC_TITLES if (figure := getattr(self, name, None))}

    def figure(self, metric: str, category: str | None = None) -> Estimate | None:
        return getattr(self if category is None else self.categories.get(category), metric, None)


class Headline(Figures):
    """The figure that a score leads with."""

    metric: Metric
    category: str | None = None
    title: str
    estimate: Estimate
    units: int = Field(description="Those that it rests on. A correlation needs a number from both sides.")
    skipped: float = Field(description="The share of units on which giving no answer cost the model nothing.")

    @property
    def is_selective(self) -> bool:
        """Whether the model may owe the figure to its choice of units."""
        return self.skipped > MAX_SKIPPED

    @property
    def rank(self) -> tuple[bool, bool, float]:
        """Sorts the best first."""
        return self.estimate.value is None, self.is_selective, -(self.estimate.value or 0)


class Confusion(Figures):
    """Rows are gold, columns the model. Repetitions are added up."""

    rows: list[str]
    columns: list[str]
    counts: list[list[int]]
    shares: IfRelevant[list[list[float]]] = Field(default=None, description="Of the corpus, where weighted.")


class Baseline(Figures):
    """A model that always gives the commonest gold answer."""

    answer: str
    accuracy: Estimate
    macro_f1: Estimate
    headline: Estimate = Field(description="In the figure that the score leads with.")


class ValueCount(Figures):
    value: str
    count: int


class Point(Figures):
    x: float
    y: float
    units: int


class PrecisionRecallPoint(Figures):
    threshold: float
    precision: float
    recall: float


class CalibrationBin(Figures):
    probability: float = Field(description="The mean of the model's probabilities in the bin.")
    observed: Estimate
    units: int


class Curves(Figures):
    """One category's probabilities, on the units that have one."""

    units: int
    average_precision: Estimate
    brier: Estimate
    precision_recall: list[PrecisionRecallPoint]
    calibration: list[CalibrationBin]


class Stability(Figures):
    headline: dict[str, float | None] = Field(description="The leading figure in each repetition.")
    standard_deviation: float | None
    same_answer: Estimate = Field(description="The share of units with one answer in all repetitions.")


class Span(Figures):
    worst: float
    best: float


class UndecidedEffect(Figures):
    """The score if the model were wrong, or right, on every undecided and uncodable unit."""

    accuracy: Span
    headline: Span | None


class VariableScore(Metrics):
    """Missing and invalid predictions count as wrong, and a filtered variable is scored end to end."""

    type: VariableType
    missing: int = Field(description="Scored units with no prediction, added up over repetitions.")
    invalid: int = Field(description="Scored units with an invalid one, added up over repetitions.")
    coverage: float | None = Field(description="The share of the scored units that the model answered.")
    undecided: int = Field(description="Gold units left out for having no label.")
    cannot_code: int = Field(description="Gold units left out because nobody could code them.")
    seen: int = Field(description="Gold units left out because the model has seen them.")
    invalid_values: list[ValueCount] = Field(description="The commonest, counted over the whole run.")
    invalid_rows: int = Field(description="All invalid values in the run, gold units or not.")
    needs_mapping: bool = False
    problem: str | None = Field(default=None, description="Why there is no score, and what to do.")
    notes: list[str] = []
    headline: Headline | None = None
    confusion: IfRelevant[Confusion] = None
    baseline: IfRelevant[Baseline] = None
    answered: IfRelevant[Metrics] = Field(default=None, description="Without missing and invalid answers.")
    where_applicable: IfRelevant[Metrics] = Field(default=None, description="Where gold passes the filter.")
    plot: IfRelevant[list[Point]] = Field(default=None, description="Gold (x) against the model (y).")
    curves: dict[str, Curves] = {}
    stability: IfRelevant[Stability] = None
    undecided_effect: IfRelevant[UndecidedEffect] = None

    @property
    def repetitions(self) -> int:
        return len(self.stability.headline) if self.stability else 1

    @property
    def unanswered_note(self) -> str | None:
        """What the figures make of missing and invalid predictions."""
        if not (self.missing or self.invalid):
            return None
        which = f"{self.missing:,} missing and {self.invalid:,} invalid predictions"
        if self.repetitions > 1:
            which += f", of {self.units * self.repetitions:,} in {self.repetitions} repetitions,"
        if self.type in ("interval", "ratio"):
            return f"{which} are left out."
        but = " Correlations and mean errors leave them out, which may flatter those figures."
        return f"{which} count as wrong.{but if self.spearman else ''}"


class RunScore(Figures, Tabular):
    variables: dict[str, VariableScore]
    not_predicted: list[str] = Field(description="Variables of the gold set that the run has no column for.")
    rows: int
    repetitions: int
    duplicate_rows: int = Field(description="Rows that repeat another exactly, and count once.")
    unknown: int = Field(description="Ids that are neither in the gold set nor in the corpus.")
    unknown_ids: list[str] = Field(description="The first of them.")
    weighted: bool
    strata: int
    clusters: int | None
    draws: int
    seed: int


class Verdict(Figures):
    outcome: Literal["passes", "fails", "cannot tell yet"]
    reason: str
    metric: Metric
    category: str | None
    threshold: float
    estimate: Estimate = Field(description="With its bounds widened for the number of looks.")
    looks: int
    confidence: float
