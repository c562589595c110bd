"""What imports of texts and codings report."""

from pydantic import Field

from annotation.imports.kinds import Report
from assay.codebook import Variable
from assay.figures import Figures


class Lengths(Figures):
    """Words are what spaces separate."""

    texts: int
    mean_words: float
    fewest_words: int
    most_words: int


class Group(Lengths):
    value: str


class Grouping(Figures):
    column: str
    groups: list[Group]


class Finding(Figures):
    count: int = 0
    examples: list[str] = []


class UnitsReport(Report):
    units: int = Field(description="In the file.")
    new_units: int
    texts_added: int = Field(description="To units that had none.")
    metadata_added: int = Field(description="Existing units whose metadata changed.")
    metadata_columns: list[str]
    empty: Finding = Field(description="Units whose text is empty in the file.")
    duplicates: Finding = Field(description="Units whose text an earlier unit of the file has too.")
    lengths: Lengths | None
    groupings: list[Grouping] = Field(description="For metadata columns with few values.")


class RoundMade(Figures):
    id: int | None = Field(description="Null in a preview.")
    name: str
    is_new: bool
    coders: int
    units: int
    codings: int
    retests: int


class CodingsReport(Report):
    rounds: list[RoundMade]
    coders: list[str]
    new_coders: list[str]
    new_units: int
    variables: list[Variable]
    codebook_drafted: bool
