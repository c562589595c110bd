"""What pages and API say of audits and of corrected scores."""

from pydantic import Field

from assay.correction.results import AuditCorrection, Rates, VoteCorrection
from assay.figures import Figures


class Audit(Figures):
    round: int
    name: str
    auditor_id: int
    auditor: str
    units: int
    coded: int
    is_final: bool = Field(description="Whether it is handed in or closed. Only then does it count.")


class Corrected(Figures):
    variable: str
    part: str
    title: str = Field(description="What the overall figures are.")
    observed: Rates
    votes: VoteCorrection | None = None
    no_votes: str | None = Field(default=None, description="Why there is no correction from the votes.")
    audit: AuditCorrection | None = None
    no_audit: str | None = Field(default=None, description="Why there is none from an audit.")
