"""Results that a notebook shows as tables."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


class Tabular:
    """The server loads results too, so pandas is imported only once a table is asked for."""

    def to_frame(self) -> pd.DataFrame:
        """A row for each figure, with its interval and its n. Of gold, a row for each variable."""
        from assay.notebook.tables import frame_of

        return frame_of(self)

    def _repr_html_(self) -> str:
        from assay.notebook.tables import html_of

        return html_of(self)
