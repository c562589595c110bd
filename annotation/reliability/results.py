"""The dashboard's figures, as they are stored and as the API gives them."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from assay.drift.results import Agreed, Alert, CoderSeries
from assay.figures import Figures
from assay.reliability.results import Comparisons, Reliability, VariableComparison, VariableDetail


class Fix(Figures):
    """Something for the researcher to act on."""

    about: Literal["coders", "drift", "retest", "reference", "size"]
    variable: str | None
    title: str
    hints: list[str]


class RoundReliability(Reliability):
    round: int
    computed_at: datetime
    codings: int = Field(description="Independent codings, which are all that the figures use.")
    not_independent: int = Field(description="Revisions left out: given after feedback or discussion.")
    late: int = Field(description="Revisions left out: their place was filled or the round closed.")
    fixes: list[Fix] = Field(description="The most urgent first.")
    agreed: dict[str, dict[str, Agreed]] = Field(description="By coder, then by variable.")
    intra: Comparisons | None = Field(description="Confusion matrices come with a single variable only.")
    earlier_round: int | None = Field(description="Where the first codings are, if not in this round.")
    intra_notes: list[str]
    reference: Comparisons | None = Field(description="Each coder against the researcher's answers.")
    alerts: list[Alert]
    drift_reason: str | None = Field(description="Why no alert is possible yet.")
    pace: dict[str, CoderSeries]


class VariableReliability(Figures):
    name: str
    computed_at: datetime
    threshold: float
    weighted: bool = Field(default=False, description="To the corpus, by inclusion probability.")
    between: VariableDetail
    intra: VariableComparison | None
    reference: VariableComparison | None
    alerts: list[Alert]
    drift: dict[str, CoderSeries]
