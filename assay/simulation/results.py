"""A simulation's results. A gap is F1 on the coded sample minus true F1 on the corpus."""

from typing import Literal

from pydantic import Field

from assay.figures import Estimate, Figures
from assay.scoring.results import IfRelevant
from assay.simulation.options import ARM_TITLES, Arm, Coding, Design, Sampling

Group = Literal[Coding, "all"]
GROUP_TITLES: dict[Group, str] = {
    "sole": "Sole coding",
    "duplicated": "Duplicated coding",
    "all": "All cells",
}
OTHER_VARIANCE = "interactions"
ChartKind = Literal["error", "variance", "decisions"]

# The mean absolute gaps that Song et al. (2020) print in their Table 3.
TABLE_3: dict[Arm, dict[str, dict[str, float]]] = {
    "sml": {
        "alpha": {"0.5": 0.0550, "0.7": 0.0357, "0.9": 0.0262},
        "size": {"600": 0.0435, "1300": 0.0401, "6500": 0.0365, "13000": 0.0357},
        "sampling": {"random": 0.0313, "biased": 0.0466},
    },
    "dictionary": {
        "alpha": {"0.5": 0.0340, "0.7": 0.0289, "0.9": 0.0273},
        "size": {"600": 0.0362, "1300": 0.0323, "6500": 0.0270, "13000": 0.0244},
        "sampling": {"random": 0.0191, "biased": 0.0410},
    },
}


class Tally(Figures):
    """One batch of runs: by arm and cell, the sums that `engine` lists."""

    sums: list[list[list[float]]]


class Simulated(Estimate):
    """The interval covers the simulation's own noise, which more runs would shrink."""

    monte_carlo_error: float | None = None


class Outcome(Figures):
    """Over the studies of some cells. A study is one cell in one run."""

    studies: int
    error: Simulated = Field(description="The mean absolute gap.")
    bias: Simulated = Field(description="The mean gap. Below 0, the gold set understates F1.")
    false_pass: dict[str, Simulated] = Field(description="By threshold, as a share of all studies.")
    false_fail: dict[str, Simulated]


class Level(Outcome):
    published: IfRelevant[float] = Field(default=None, description="The paper's error, for its own design.")


class Breakdown(Figures):
    cells: int
    overall: Outcome
    factors: dict[str, dict[str, Level]]
    variance_shares: dict[str, Simulated] = Field(description="Of the variance between the cells' errors.")


class CellOutcome(Figures):
    alpha: float
    coders: int
    coding: Coding
    size: int
    sampling: Sampling
    error: Simulated
    bias: Simulated


class ArmResult(Figures):
    alpha: dict[str, float | None] = Field(description="Mean absolute gaps in the leading group of cells.")
    size: dict[str, float | None]
    sampling: dict[str, float | None]
    groups: dict[Group, Breakdown]
    worst: CellOutcome | None = Field(description="The leading group's cell with the largest error.")
    raised_thresholds: dict[str, float] = Field(description="Each threshold plus that error.")
    undefined: int = Field(description="Studies left out: nobody, model or gold, said yes in the sample.")
    cells: list[CellOutcome]


class SimulationResult(Figures):
    sml: IfRelevant[ArmResult] = None
    dictionary: IfRelevant[ArmResult] = None
    leading: Coding = Field(description="Sole coding, where the design has it.")
    furthest_from_paper: IfRelevant[float] = Field(default=None, description="Over the 18 of its Table 3.")
    design: Design

    @property
    def arms(self) -> dict[str, ArmResult]:
        """By title."""
        return {title: found for arm, title in ARM_TITLES.items() if (found := getattr(self, arm))}
