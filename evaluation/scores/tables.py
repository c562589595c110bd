"""Scores as one long table."""

from collections.abc import Iterable

import pandas as pd

from assay.scoring.rows import COLUMNS, figure_rows
from evaluation.scores.view import ScoreView


def scores_table(views: Iterable[ScoreView]) -> pd.DataFrame:
    rows = [
        {"run": view.score.run.name, "gold_set": view.score.gold_set.title, "part": view.part} | row
        for view in views
        for row in figure_rows(view.figures)
    ]
    return pd.DataFrame(rows, columns=["run", "gold_set", "part", *COLUMNS])
