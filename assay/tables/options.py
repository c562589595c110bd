"""How to read a file, and what its columns mean. None always asks for a guess."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, ValidationError

from assay.codebook import Level
from assay.errors import InputError
from assay.inputs import Input, Name, Prose

Format = Literal[
    "csv", "excel", "json", "jsonl", "spss", "stata", "parquet", "zip", "label-studio", "doccano"
]
ExportFormat = Literal["csv", "xlsx", "jsonl", "sav", "parquet"]
Separator = Literal[",", ";", "\t", "|", "none"]
Shape = Literal["long", "wide", "transposed", "recal", "per-coder"]
Column = Annotated[Prose, Field(max_length=2000)]

MEDIA_TYPES: dict[ExportFormat, str] = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/jsonl",
    "sav": "application/x-spss-sav",
    "parquet": "application/vnd.apache.parquet",
}


class ReadOptions(Input):
    """From a file to rows and columns."""

    format: Format | None = Field(default=None, description="csv covers TSV, and excel covers ODS.")
    encoding: Name | None = None
    separator: Separator | None = Field(default=None, description="none: the file has one column.")
    quoted: bool | None = Field(default=None, description="Whether quotation marks enclose cells.")
    sheet: Column | None = Field(default=None, description="A workbook's sheet, or a table in a zip.")
    first_row: int | None = Field(default=None, ge=1, le=1000, description="Rows above it are titles.")
    header: bool | None = Field(default=None, description="Whether the first row names the columns.")
    missing: list[Name] = Field(default=[], description="Values that mean not coded, such as 99.")


class AnswerColumn(Input):
    """A column of answers: to which variable and, where the column decides it, whose and when."""

    column: Column
    variable: Name
    coder: Name | None = None
    round: Name | None = None


class Layout(Input):
    """In a column's place, "" says that the file has none."""

    unit: list[Column] | None = Field(
        default=None, description="The columns of a unit's key, which may be its text. [] numbers the rows."
    )
    where: dict[Column, Column] = Field(default={}, description="Read only rows with these values.")


class UnitsLayout(Layout):
    text: Column | None = None
    metadata: list[Column] | None = None


class AnswersLayout(Layout):
    answers: list[AnswerColumn] | None = None
    ignore: list[Column] = Field(default=[], description="Columns that a guess must leave out.")


class GoldLayout(AnswersLayout):
    text: Column | None = None


class PredictionsLayout(AnswersLayout):
    repetition: Column | None = None


class CodingsLayout(AnswersLayout):
    shape: Shape | None = Field(
        default=None,
        description="long: a row per unit and coder. wide: a column per coder. transposed: a row per coder. "
        "recal: two columns per variable. per-coder: a file or sheet per coder.",
    )
    coder: Column | None = None
    round: Column | None = None
    text: Column | None = None
    variable: Name | None = Field(default=None, description="The one variable of a wide or transposed file.")
    sheets: list[Column] | None = Field(default=None, description="The coders' sheets, with per-coder.")
    repeats: Literal["refuse", "retest", "correction"] = Field(
        default="refuse", description="What a coder's later answer to the same unit in one round is."
    )


class VariableHint(Input):
    """What is known of a variable that has no codebook. The rest comes from the values found."""

    name: Name
    level: Level = "nominal"
    categories: list[Name] = Field(default=[], description="The codes, in order.")

    @classmethod
    def parse(cls, text: str, categories: Sequence[str] = ()) -> Self:
        """From NAME or NAME:LEVEL."""
        name, colon, level = text.rpartition(":")
        level = level.strip().lower()
        if not colon:
            name, level = text, "nominal"
        if level not in get_args(Level):
            raise InputError(f"“{level}” is not a level. Use {', '.join(get_args(Level))}.")
        try:
            return cls.model_validate({"name": name, "level": level, "categories": list(categories)})
        except ValidationError:
            raise InputError(f"“{text:.80}”: a name or a code takes 1 to 200 characters.") from None
