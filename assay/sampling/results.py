from pydantic import Field

from assay.figures import Figures


class GroupShare(Figures):
    group: str
    units: int = Field(description="Units of the sample in this group.")
    corpus: float
    sample: float = Field(description="Weighted, where inclusion probabilities differ.")
    lopsided: bool


class Comparison(Figures):
    by: str
    groups: list[GroupShare]

    @property
    def lopsided(self) -> list[GroupShare]:
        return [group for group in self.groups if group.lopsided]


class Balance(Figures):
    """A sample against the corpus that it was drawn from."""

    weighted: bool
    comparisons: list[Comparison]

    @property
    def lopsided(self) -> list[Comparison]:
        return [comparison for comparison in self.comparisons if comparison.lopsided]
