"""The rules that turn votes into a label, and the counts that describe their outcome."""

from typing import Literal

from pydantic import Field

from assay.codebook import Variable, VariableType
from assay.display import Tabular
from assay.errors import InputError
from assay.figures import Figures

Method = Literal["majority", "plurality", "median", "mean", "dawid-skene"]
How = Literal[
    Method,
    "single vote",
    "adjudicated",
    "imported",
    "not applicable",
    "undecided",
    "filter undecided",
    "uncodable",
    "not coded",
]

UNDECIDED: tuple[How, ...] = ("undecided", "filter undecided")

# The first is the default.
METHODS: dict[VariableType, tuple[Method, ...]] = {
    "binary": ("majority", "plurality", "dawid-skene"),
    "nominal": ("majority", "plurality", "dawid-skene"),
    "ordinal": ("majority", "plurality", "median", "dawid-skene"),
    "interval": ("mean", "median", "majority", "plurality"),
    "ratio": ("mean", "median", "majority", "plurality"),
    "multilabel": ("majority", "plurality", "dawid-skene"),
}


def method_for(variable: Variable, wanted: Method | None = None) -> Method:
    """The wanted rule if it suits the variable's type, or the type's default."""
    if not variable.is_scored:
        raise InputError(f"“{variable.name}” is free text, which has no gold label.")
    allowed = METHODS[variable.type]
    if wanted is not None and wanted not in allowed:
        raise InputError(
            f"“{variable.name}” is {variable.type}, so {wanted} does not apply. Choose {', '.join(allowed)}."
        )
    return wanted or allowed[0]


class VariableSummary(Figures):
    """Each unit is labelled, not applicable, undecided, uncodable or not coded."""

    method: Method | None = Field(description="Null where the labels were imported.")
    units: int = 0
    labelled: int = 0
    not_applicable: int = 0
    undecided: int = Field(default=0, description="Includes the units whose filter is undecided.")
    uncodable: int = 0
    not_coded: int = 0
    adjudicated: int = 0
    single_vote: int = Field(default=0, description="Labels that rest on one vote.")
    categories: dict[str, int] = Field(default={}, description="Labelled units per code. Empty for numbers.")


class GoldSummary(Figures, Tabular):
    variables: dict[str, VariableSummary]
