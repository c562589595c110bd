"""The one reader and writer of users' files. This module is light; the work is in the ones beside it."""

from assay.tables.options import (
    AnswerColumn,
    CodingsLayout,
    ExportFormat,
    Format,
    GoldLayout,
    PredictionsLayout,
    ReadOptions,
    UnitsLayout,
    VariableHint,
)

__all__ = [
    "AnswerColumn",
    "CodingsLayout",
    "ExportFormat",
    "Format",
    "GoldLayout",
    "PredictionsLayout",
    "ReadOptions",
    "UnitsLayout",
    "VariableHint",
]
