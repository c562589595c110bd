"""What a drift check finds."""

from typing import Literal

from pydantic import Field

from assay.figures import Figures

LOOK_EVERY = 20
FALSE_ALARM_RATE = 0.05
# Stands for a category where a variable is numeric.
HIGH_VALUES = "[above the median]"

Measure = Literal["agreement", "share", "pace"]
Series = list[float | None]


class Alert(Figures):
    measure: Measure
    coders: list[str] = Field(description="One coder; or a pair or team, where nothing shows who changed.")
    along: str = Field(description="The coder in whose sequence `first` and `last` are counted.")
    variable: str | None = None
    category: str | None = None
    first: int = Field(description="The first unit of the changed stretch, counted from 1.")
    last: int
    before: float = Field(description="A share of units, or the median seconds a unit.")
    during: float
    units_before: int
    units_during: int
    recovered: bool = Field(description="Later units are back near the earlier level.")
    z: float
    message: str = Field(description="A sentence that follows the coders' names.")


class ShareSeries(Figures):
    own: Series
    others: Series = Field(description="The other coders, on the same units.")


class Agreed(Figures):
    """How often a coder agreed with at least half of the other coders of a unit."""

    share: float | None
    units: int


class VariableSeries(Figures):
    overall: Agreed
    agreement: Series
    shares: dict[str, ShareSeries]


class CoderSeries(Figures):
    """Each point covers the `window` units up to its position. It is null where nothing can be compared."""

    units: int
    window: int
    positions: list[int]
    seconds: Series
    variables: dict[str, VariableSeries]


class Drift(Figures):
    alerts: list[Alert] = Field(description="The strongest first.")
    coders: dict[str, CoderSeries]
    looks: int = Field(description="The looks at each coder that the alerts allow for.")
    reason: str | None = Field(default=None, description="Why no alert is possible yet.")
