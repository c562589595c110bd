"""What a codebook holds. A variable's name and a category's code are their stable ids."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from assay.codebook.spelling import CANNOT_CODE, NOT_APPLICABLE, fold
from assay.inputs import Input, Name, Prose

MAX_VARIABLES = 500
MAX_CATEGORIES = 1000

Level = Literal["nominal", "ordinal", "interval", "ratio"]
VariableType = Literal["binary", "nominal", "ordinal", "interval", "ratio", "multilabel", "text"]

YES = ("1", "yes", "true")
NO = ("0", "no", "false")


class Example(Input):
    text: Prose
    note: Prose = ""
    unit: str | None = Field(default=None, description="The unit's id, if the example is from the corpus.")


class Explained(Input):
    """Instructions for coders, in Markdown."""

    definition: Prose = ""
    rules: Prose = ""
    examples: list[Example] = []


class Category(Explained):
    code: Name
    label: Annotated[Prose, Field(max_length=500)] = ""

    @property
    def title(self) -> str:
        return self.label or self.code


class Filter(Input):
    """Ask the variable only where an earlier one was answered with one of these codes."""

    variable: Name
    codes: list[Name] = Field(min_length=1)

    def passes(self, answer: object) -> bool:
        chosen = answer if isinstance(answer, list | tuple) else [answer]
        return any(code in self.codes for code in chosen)


class Variable(Explained):
    name: Name
    type: VariableType = "nominal"
    question: Prose = ""
    categories: list[Category] = Field(default=[], max_length=MAX_CATEGORIES, description="In order.")
    minimum: float | None = None
    maximum: float | None = None
    filter: Filter | None = None

    @property
    def title(self) -> str:
        return self.question or self.name

    @property
    def lowest(self) -> float | None:
        return 0.0 if self.minimum is None and self.type == "ratio" else self.minimum

    @property
    def codes(self) -> list[str]:
        return [category.code for category in self.categories]

    @property
    def titles(self) -> dict[str, str]:
        return {category.code: category.title for category in self.categories}

    @property
    def is_numeric(self) -> bool:
        return self.type in ("interval", "ratio")

    @property
    def is_scored(self) -> bool:
        return self.type != "text"

    @property
    def level(self) -> Level:
        return self.type if self.type in ("ordinal", "interval", "ratio") else "nominal"

    @property
    def positive(self) -> str | None:
        """The code that a binary variable looks for: the one that means yes, or else the second."""
        if self.type != "binary":
            return None
        first, second = self.categories
        for spelling in ("label", "code"):
            one, other = fold(getattr(first, spelling)), fold(getattr(second, spelling))
            if one in YES or other in NO:
                return first.code
            if one in NO or other in YES:
                break
        return second.code

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.is_numeric or self.type == "text":
            if self.categories:
                raise ValueError(f"“{self.name}” is of type {self.type}, which takes no categories.")
        elif not self.categories:
            raise ValueError(f"“{self.name}” needs categories.")
        if self.type == "binary" and len(self.categories) != 2:
            raise ValueError(f"“{self.name}” is binary, so it needs exactly two categories.")
        _refuse_repeats(self.codes, f"“{self.name}” has the code")
        if {NOT_APPLICABLE, CANNOT_CODE} & set(map(fold, self.codes)):
            raise ValueError(f"“{self.name}” cannot use {NOT_APPLICABLE} or {CANNOT_CODE} as a code.")
        if self.minimum is not None and self.maximum is not None and self.minimum >= self.maximum:
            raise ValueError(f"The minimum of “{self.name}” must be below its maximum.")
        if self.type == "ratio" and (self.minimum or 0) < 0:
            raise ValueError(f"“{self.name}” is a ratio scale, so its minimum cannot be negative.")
        return self


class Codebook(Explained):
    variables: list[Variable] = Field(min_length=1, max_length=MAX_VARIABLES)

    @property
    def by_name(self) -> dict[str, Variable]:
        return {variable.name: variable for variable in self.variables}

    @property
    def scored(self) -> list[Variable]:
        return [variable for variable in self.variables if variable.is_scored]

    @property
    def explained(self) -> list[Explained]:
        """All that can have instructions: the codebook itself, its variables and their categories."""
        categories = [category for variable in self.variables for category in variable.categories]
        return [self, *self.variables, *categories]

    @property
    def example_units(self) -> set[str]:
        """The ids of units whose answers the codebook gives away, to coders and to a model's prompt."""
        return {example.unit for holder in self.explained for example in holder.examples if example.unit}

    @model_validator(mode="after")
    def _check(self) -> Self:
        _refuse_repeats((variable.name for variable in self.variables), "The codebook has the variable")
        earlier: dict[str, Variable] = {}
        for variable in self.variables:
            if rule := variable.filter:
                place = f"The filter of “{variable.name}”"
                if rule.variable not in earlier:
                    raise ValueError(f"{place} needs “{rule.variable}” to come before it.")
                if unknown := [code for code in rule.codes if code not in earlier[rule.variable].codes]:
                    raise ValueError(f"{place} uses “{unknown[0]}”, which is no code of “{rule.variable}”.")
            earlier[variable.name] = variable
        return self


def _refuse_repeats(names: Iterable[str], lead: str) -> None:
    for name, count in Counter(map(fold, names)).items():
        if count > 1:
            raise ValueError(f"{lead} “{name}” twice. Letter case does not tell them apart.")
