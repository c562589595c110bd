"""The shapes of reliability results."""

from typing import Literal

from pydantic import Field

from assay.codebook import Answer, Level, VariableType
from assay.display import Tabular
from assay.figures import Estimate, Figures

DEFAULT_THRESHOLD = 0.7

Verdict = Literal["ready", "not_yet", "too_few_units"]
VERDICT_TITLES: dict[Verdict, str] = {
    "ready": "Ready",
    "not_yet": "Not yet",
    "too_few_units": "Too few units to tell",
}
COEFFICIENT_TITLES = {
    "alpha": "Krippendorff's alpha",
    "percent_agreement": "Percent agreement (all coders)",
    "holsti": "Holsti agreement (pairs)",
    "fleiss_kappa": "Fleiss' kappa",
    "scott_pi": "Scott's pi",
    "cohen_kappa": "Cohen's kappa",
    "linear_kappa": "Weighted kappa (linear)",
    "quadratic_kappa": "Weighted kappa (quadratic)",
    "gwet_ac1": "Gwet's AC1",
    "gwet_ac2": "Gwet's AC2 (quadratic)",
    "icc": "ICC(1,1), one-way",
    "icc_agreement": "ICC(2,1), agreement",
    "icc_consistency": "ICC(3,1), consistency",
}


class Coefficient(Estimate):
    """An estimate with its n."""

    units: int = 0


class LeftOut(Figures):
    """Codings that did not enter the figures, by cause."""

    not_coded: int = 0
    not_applicable: int = 0
    cannot_code: int = 0
    unpaired: int = Field(default=0, description="Answers with no second answer to compare them with.")

    @property
    def notes(self) -> list[str]:
        """A sentence that lists them, if there are any."""
        causes = [f"{count:,} {cause.replace('_', ' ')}" for cause, count in self if count]
        return [f"Codings left out: {', '.join(causes)}."] if causes else []


class Headline(Figures):
    """What the dashboard leads with for one variable."""

    type: VariableType
    level: Level | Literal["masi"]
    units: int = Field(description="Units with at least two answers.")
    coders: int = Field(description="Coders with an answer to one of those units.")
    codings: int = Field(description="Answers to those units.")
    alpha: Coefficient
    holsti: Coefficient = Field(description="The share of pairs of answers to a unit that are the same.")
    probability_below: float | None = Field(description="That alpha is below the threshold.")
    verdict: Verdict
    verdict_reason: str
    more_units: int | None = Field(description="About how many more units it would take to tell.")
    left_out: LeftOut
    cannot_code_rate: float | None = Field(description="Among the codings where the variable was asked.")
    alpha_with_cannot_code: Coefficient | None = Field(
        description="With each “cannot code” counted as a disagreement. Null where there is none."
    )
    filter: str | None = Field(description="The variable that decides whether this one is asked.")
    filter_alpha: Coefficient | None
    notes: list[str] = Field(description="Sentences that explain surprising and undefined figures.")


class Settings(Figures):
    threshold: float
    seed: int
    draws: int
    weighted: bool
    clustered: bool


class Reliability(Settings, Tabular):
    variables: dict[str, Headline]


class CoderPair(Figures):
    first: str
    second: str
    alpha: Coefficient
    agreement: float


class CoderFigures(Figures):
    codings: int = Field(description="Codings where the variable was asked, “cannot code” included.")
    cannot_code: int
    cannot_code_rate: float
    alpha_without: Coefficient


class CategoryFigures(Figures):
    """One category against all others, or one label of a multi-label variable."""

    codings: int
    share: float
    cases: float = Field(description="Units in the category. Each coder's answer counts as a part of one.")
    alpha: Coefficient


class ConfusedPair(Figures):
    first: str
    second: str
    units: int = Field(description="Units that were given both categories.")
    share: float = Field(description="Of all disagreement between pairs of answers.")


class SecondOpinion(Figures):
    """Unweighted alpha as the `krippendorff` package computes it, or why it was not asked."""

    package: str
    value: float | None = None
    agrees: bool | None = None
    reason: str | None = None


class VariableDetail(Headline):
    """Everything about one variable. A coefficient that does not suit its type is None."""

    percent_agreement: Coefficient
    fleiss_kappa: Coefficient
    scott_pi: Coefficient
    cohen_kappa: Coefficient = Field(description="With more than two coders, the mean over their pairs.")
    linear_kappa: Coefficient | None = None
    quadratic_kappa: Coefficient | None = None
    gwet_ac1: Coefficient | None = None
    gwet_ac2: Coefficient | None = None
    icc: Coefficient | None = None
    icc_agreement: Coefficient | None = None
    icc_consistency: Coefficient | None = None
    pairs: list[CoderPair]
    by_coder: dict[str, CoderFigures]
    categories: dict[str, CategoryFigures]
    confused: list[ConfusedPair]

    @property
    def coefficients(self) -> dict[str, Coefficient]:
        """By title, with alpha first."""
        figures = {title: getattr(self, key) for key, title in COEFFICIENT_TITLES.items()}
        return {title: figure for title, figure in figures.items() if figure is not None}


class Disagreement(Figures):
    unit: str
    disagreement: float = Field(description="Between its answers, where 1 is what chance would give.")
    answers: dict[str, Answer] = Field(description="By coder.")


class Disagreements(Figures):
    total: int = Field(description="Units with a disagreement, on this page or not.")
    units: list[Disagreement] = Field(description="The worst first.")


class Confusion(Figures):
    """Rows are the reference or the first coding; columns are the coder or the second coding."""

    codes: list[str]
    counts: list[list[int]]


class Comparison(Figures):
    units: int = Field(description="Pairs of answers compared.")
    alpha: Coefficient
    agreement: Coefficient
    cohen_kappa: Coefficient
    confusion: Confusion | None = Field(description="Null for numeric and multi-label variables.")
    left_out: LeftOut
    notes: list[str]


class VariableComparison(Figures):
    pooled: Comparison
    coders: dict[str, Comparison]


class Comparisons(Figures, Tabular):
    """Each coder against their own earlier coding, or against a reference."""

    seed: int
    draws: int
    variables: dict[str, VariableComparison]


class FileReliability(Settings, Tabular):
    """What `assay reliability` prints. `variables` rests on each coder's first coding of a unit."""

    variables: dict[str, VariableDetail]
    disagreements: dict[str, Disagreements]
    rounds: dict[str, Reliability]
    intra_coder: Comparisons | None
    reference: Comparisons | None
    second_opinion: dict[str, SecondOpinion] | None
    notes: list[str]
