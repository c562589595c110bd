"""The base of all that users send: a misspelt key is refused, never ignored."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, StringConstraints

# PostgreSQL cannot store the NUL character.
NO_NUL = r"^[^\x00]*$"

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=NO_NUL)]
Prose = Annotated[str, StringConstraints(max_length=100_000, pattern=NO_NUL)]


class Input(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True
    )


def id_lines(text: str) -> list[str]:
    """The ids in a list with one on each line, typed or taken from a file."""
    return [line.strip() for line in text.removeprefix("\ufeff").splitlines() if line.strip()]
