"""The shapes of results, shared by the library, the API, the pages and the command line."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

CONFIDENCE = 0.95
DEFAULT_SEED = 0
DEFAULT_DRAWS = 1000


class Figures(BaseModel):
    """A result that goes to JSON and back unchanged. NaN and infinity are refused."""

    # The server knows hundreds of these, and builds each only when it is first used.
    model_config = ConfigDict(defer_build=True, frozen=True, allow_inf_nan=False)


class Estimate(Figures):
    """A figure with its 95% interval. An undefined figure is null and says why."""

    value: float | None
    low: float | None = None
    high: float | None = None
    reason: str | None = Field(default=None, exclude_if=lambda reason: reason is None)

    @classmethod
    def undefined(cls, reason: str) -> Self:
        return cls(value=None, reason=reason)

    @model_validator(mode="after")
    def _null_has_reason(self) -> Self:
        if self.value is None and not self.reason:
            raise ValueError("An undefined figure needs a reason.")
        return self
