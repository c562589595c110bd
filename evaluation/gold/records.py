"""The shapes of what a gold set stores as JSON."""

from pydantic import Field

from assay.figures import Figures
from assay.reliability.results import Coefficient, SecondOpinion


class Evidence(Figures):
    """How well one variable was coded."""

    alpha: Coefficient = Field(description="From the random overlap in the gold set's own rounds.")
    cannot_code_rate: float | None = Field(default=None, description="Alpha leaves these answers out.")
    alpha_with_cannot_code: Coefficient | None = Field(default=None, description="With them as disagreement.")
    second_opinion: SecondOpinion | None = None
    drifting_coders: int | None = Field(default=None, description="Null where drift could not be tested.")
    in_file_order: bool = Field(default=False, description="Drift was tested along an imported file's rows.")
