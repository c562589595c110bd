"""The library's results, with what a server adds to them."""

from pydantic import Field

from assay.drift.results import Alert
from assay.figures import Figures
from assay.gold.fitness import Fitness
from assay.reliability.results import Comparisons, Reliability
from assay.scoring.results import RunScore, Verdict


class ProjectScore(RunScore):
    id: int
    run: int
    gold_set: int
    part: str
    verdicts: dict[str, Verdict]
    fitness: dict[str, Fitness]


class ProjectReliability(Reliability):
    round: int
    intra_coder: Comparisons | None = Field(validation_alias="intra")
    reference: Comparisons | None
    alerts: list[Alert]


class UploadedRun(Figures):
    id: int = Field(validation_alias="run")
    score: ProjectScore | None = Field(description="None while the project has no frozen gold set.")

    def _repr_html_(self) -> str:
        return self.score._repr_html_() if self.score else "<p>The run is stored, and has no score yet.</p>"
