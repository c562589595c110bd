"""The results of the analyses that go beyond one run's score."""

from pydantic import Field

from assay.figures import Estimate, Figures
from assay.scoring.results import Headline, Metrics, Point


class McNemar(Figures):
    only_first_right: int
    only_second_right: int
    p: float
    p_holm: float


class PairedTest(Figures):
    first: str = Field(description="The run that ranks higher.")
    second: str
    units: int = Field(description="Scored units that neither run has seen.")
    difference: Estimate = Field(description="First minus second, in the leading figure.")
    p: float | None
    p_holm: float | None
    distinguishable: bool
    mcnemar: McNemar | None = Field(description="Only for single runs on an unweighted, unclustered sample.")


class RankedRun(Figures):
    run: str
    units: int
    headline: Headline
    tied_with: list[str] = Field(description="The runs that it cannot be told apart from.")
    beaten_by: list[str] = Field(description="Runs that rank lower, yet are better on the units in common.")


class Comparison(Figures):
    ranking: list[RankedRun]
    pairs: list[PairedTest]
    not_scored: list[str]
    seed: int


class GroupScore(Metrics):
    headline: Headline


class UnequalError(Figures):
    chi_square: float | None = None
    degrees_of_freedom: int = 0
    p: float | None = None
    reason: str | None = None


class GroupScores(Figures):
    groups: dict[str, GroupScore]
    without_group: int
    test: UnequalError = Field(description="Whether error differs between groups within gold categories.")
    overall_test: UnequalError = Field(description="Whether accuracy, or absolute error, differs.")
    bias_test: UnequalError | None = Field(description="On a scale, whether some groups are rated too high.")
    unequal: bool
    conclusion: str
    seed: int


class Criterion(Figures):
    """The run against an outside measure."""

    category: str | None = Field(description="The category whose presence, or share, is correlated.")
    units: int
    groups: int | None = Field(description="How many group means were correlated, if aggregated.")
    unanswered: int
    without_measure: int
    without_group: int
    pearson: Estimate
    spearman: Estimate
    kendall: Estimate
    plot: list[Point] = Field(description="The measure (x) against the model (y).")


class Share(Figures):
    raw: float | None = Field(description="The category's share of the units that the model answered.")
    gold: Estimate = Field(description="From the gold units alone.")
    corrected: Estimate = Field(description="The share that the coders would find, by PPI++.")
    corrected_normal: Estimate = Field(description="With the normal interval that PPI packages print.")
    model_weight: float = Field(description="PPI++'s lambda: 0 ignores the model.")


class Shares(Figures):
    units: int
    gold_units: int
    categories: dict[str, Share]


class CorpusShares(Shares):
    groups: dict[str, Shares] = {}
    without_group: int = 0
    notes: list[str] = []
    seed: int


class CoderComparison(Figures):
    """One coder and the model, each against the other coders on the same units. Null with under 30."""

    units: int
    units_with_majority: int | None = None
    coder: Metrics | None = Field(default=None, description="Against the others' majority, or mean.")
    model: Metrics | None = None
    model_advantage: float | None = Field(default=None, description="The share where the model did as well.")
    coder_advantage: float | None = None
    p: float | None = None
    beaten: bool | None = None


class BesideCoders(Figures):
    """The alternative annotator test. Never show it without `recall`."""

    coders: dict[str, CoderComparison]
    epsilon: float
    winning_rate: float | None
    advantage: float | None
    passes: bool | None
    conclusion: str
    recall: dict[str, Estimate] = Field(
        description="The model's, per category, against the coders' majority."
    )
    seed: int
