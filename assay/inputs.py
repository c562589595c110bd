"""The base of all that users send: a misspelt key is refused, never ignored."""

import re
import secrets
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

# PostgreSQL cannot store the NUL character.
NO_NUL = r"^[^\x00]*$"
# JSON can hold half of a character, but UTF-8 cannot.
HALF_CHARACTER = re.compile("[\ud800-\udfff]")

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=NO_NUL)]
Prose = Annotated[str, StringConstraints(max_length=100_000, pattern=NO_NUL)]
# A row's id, as large as a database takes it.
Id = Annotated[int, Field(ge=1, lt=2**63)]
# JavaScript holds no larger whole number.
Seed = Annotated[int, Field(ge=0, lt=2**53)]


class Input(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True
    )


def id_lines(text: str) -> list[str]:
    """The ids in a list with one on each line, typed or taken from a file."""
    return [line.strip() for line in text.removeprefix("\ufeff").splitlines() if line.strip()]


def seed_or_new(seed: int | None = None) -> int:
    """The seed that the user chose, or else a random one to store."""
    return secrets.randbelow(10**9) if seed is None else seed
