"""What a user chooses about a simulation. The defaults of `Recipe` are those of Song et al. (2020)."""

from itertools import product
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from assay.figures import DEFAULT_SEED
from assay.inputs import Input, Seed
from assay.validation import validate

Arm = Literal["sml", "dictionary"]
Coding = Literal["sole", "duplicated"]
Sampling = Literal["random", "biased"]

ARM_TITLES: dict[Arm, str] = {"sml": "Supervised", "dictionary": "Dictionary"}
# By nominal alpha, how often the paper's coders are right.
PAPER_ACCURACY = {0.5: 43 / 50, 0.7: 50 / 54, 0.9: 40 / 41}
DEFAULT_RUNS = 1000
MAX_CELLS = 1000
# Runs are tallied in this many batches, which are the pieces of work and give the Monte Carlo errors.
BATCHES = 50
# Runs times corpus size. It keeps a simulation to some minutes of one core.
MAX_UNITS_DRAWN = 5_000_000_000

Share = Annotated[float, Field(gt=0, le=1)]
Weight = Annotated[float, Field(ge=-10, le=10)]


class Recipe(Input):
    """How a corpus, its true labels and the model's predictions come about."""

    corpus_size: int = Field(default=130_000, ge=100, le=2_000_000)
    outlets: int = Field(default=10, ge=1, le=100)
    outlet_spread: float = Field(default=1, ge=0, le=10, description="The SD of the outlets' log odds.")
    intercept: Weight = Field(default=0, description="Added to all log odds. Below 0, positives are rarer.")
    weights: tuple[Weight, Weight, Weight] = Field(default=(0.5, 0.2, 0.6), description="Supervised arm.")
    dictionary_weight: Weight = 0.2
    training_size: int = Field(default=5000, ge=10, le=100_000)


class Effort(Input):
    runs: int = Field(default=DEFAULT_RUNS, ge=2, le=100_000)
    seed: Seed = DEFAULT_SEED


class Cell(NamedTuple):
    alpha: float
    coders: int
    coding: Coding
    size: int
    sampling: Sampling


FACTOR_TITLES = dict(zip(Cell._fields, ("Alpha", "Coders", "Coding", "Sample size", "Sampling"), strict=True))


class Design(Recipe, Effort):
    """Every combination of the five factors is a cell."""

    arms: list[Arm] = Field(default=["sml", "dictionary"], min_length=1)
    alphas: list[Share] = Field(default=list(PAPER_ACCURACY), min_length=1, max_length=20)
    coders: list[Annotated[int, Field(ge=1, le=50)]] = Field(default=[2, 5, 10], min_length=1, max_length=20)
    codings: list[Coding] = Field(default=["sole", "duplicated"], min_length=1)
    sizes: list[Annotated[int, Field(ge=10)]] = Field(
        default=[600, 1300, 6500, 13_000], min_length=1, max_length=20
    )
    samplings: list[Sampling] = Field(default=["random", "biased"], min_length=1)
    thresholds: list[Share] = Field(default=[0.483, 0.624, 0.766], min_length=1, max_length=5)
    accuracy: Literal["solved", "paper"] = Field(
        default="solved", description="From alpha and each corpus's prevalence, or the paper's three values."
    )
    ties: Literal["extra vote", "zero"] = Field(
        default="extra vote", description="One more coder settles a tie, or it becomes 0 as in the paper."
    )

    @field_validator("alphas", "coders", "sizes", "thresholds", "weights", mode="before")
    @classmethod
    def _split_words(cls, given: object, info: ValidationInfo) -> object:
        if not isinstance(given, str):
            return given
        # A comma within a number could be a decimal mark or a thousands separator, so it is not guessed.
        words = [word.rstrip(",;") for word in given.split()]
        if any("," in word for word in words):
            raise ValueError(f"{info.field_name}: Put spaces between numbers, and no comma within one.")
        return words

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name in ("arms", "alphas", "coders", "codings", "sizes", "samplings", "thresholds"):
            if len(set(levels := getattr(self, name))) < len(levels):
                raise ValueError(f"{name}: A value is listed twice.")
        if len(self.cells) > MAX_CELLS:
            raise ValueError(f"The design has {len(self.cells):,} cells, and the limit is {MAX_CELLS:,}.")
        if max(self.sizes) > self.corpus_size:
            raise ValueError(f"A sample of {max(self.sizes):,} is larger than the corpus.")
        if "sml" in self.arms and self.training_size > self.corpus_size:
            raise ValueError(f"The {self.training_size:,} training units are more than the corpus has.")
        if self.runs * self.corpus_size > MAX_UNITS_DRAWN:
            raise ValueError(f"This corpus size allows {MAX_UNITS_DRAWN // self.corpus_size:,} runs at most.")
        if self.accuracy == "paper" and not set(self.alphas) <= set(PAPER_ACCURACY):
            raise ValueError("The paper gives accuracies only for the alphas 0.5, 0.7 and 0.9.")
        return self

    @classmethod
    def of_paper(cls, runs: int = DEFAULT_RUNS, seed: int = DEFAULT_SEED) -> Design:
        return validate(Design, {"accuracy": "paper", "ties": "zero", "runs": runs, "seed": seed})

    @property
    def is_paper(self) -> bool:
        return self == Design.of_paper().model_copy(update={"runs": self.runs, "seed": self.seed})

    @property
    def cells(self) -> list[Cell]:
        levels = product(self.alphas, self.coders, self.codings, self.sizes, self.samplings)
        return [Cell(*each) for each in levels]

    @property
    def batches(self) -> list[range]:
        """The numbers of each batch's runs."""
        count = min(BATCHES, self.runs)
        return [range(first, self.runs, count) for first in range(count)]
