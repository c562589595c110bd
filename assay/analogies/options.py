"""What users choose: how words are matched, what the models must reach, and how they are trained."""

from collections.abc import Collection, Sequence
from importlib.util import find_spec
from typing import Literal

from pydantic import Field

from assay.errors import InputError
from assay.figures import DEFAULT_SEED
from assay.inputs import Input

MAX_MODELS = 12
MAX_WORDS = 10_000_000
MAX_DIMENSIONS = 4096
NO_GENSIM = "Training needs gensim. Whoever runs Assay can add it with: make embeddings"


def can_train() -> bool:
    return find_spec("gensim") is not None


class Matching(Input):
    """The defaults are those of gensim's `evaluate_word_analogies`."""

    vocabulary: int = Field(300_000, ge=1, le=MAX_WORDS, description="Only a file's first words count.")
    case_sensitive: bool = False


class Standard(Input):
    minimum: float = Field(0.5, ge=0, le=1, description="The accuracy that each model must reach.")
    margin: float = Field(0.05, gt=0, lt=1, description="Accuracies this close count as equal.")


class Training(Input):
    """Word2Vec's own settings default to gensim's."""

    equal_size: bool = Field(True, description="Cut every group to the smallest one's number of tokens.")
    seeds: int = Field(3, ge=1, le=10, description="How often each model is trained.")
    seed: int = Field(DEFAULT_SEED, ge=0, lt=2**31, description="The first seed. The others follow it.")
    algorithm: Literal["cbow", "skip-gram"] = "cbow"
    dimensions: int = Field(100, ge=2, le=1000)
    window: int = Field(5, ge=1, le=50)
    min_count: int = Field(5, ge=1, le=10_000, description="Rarer words get no vector.")
    epochs: int = Field(5, ge=1, le=100)


def check_groups(column: str, wanted: Sequence[str], found: Collection[str]) -> None:
    """Refuses the groups `found` in a column if they are too many, none, or not all that are `wanted`."""
    if len(found) > MAX_MODELS:
        raise InputError(f"“{column}” has more than {MAX_MODELS} values. Name the groups to train.")
    if missing := [group for group in wanted if group not in found]:
        raise InputError(f"No text has “{missing[0]}” in the column “{column}”.")
    if not found:
        raise InputError(f"No text has a value in the column “{column}”.")
