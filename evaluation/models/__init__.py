"""The tables of gold sets, runs and scores."""

from evaluation.models.embeddings import AnalogyCheck, AnalogySet, CheckedModel, Embedding, EmbeddingFile
from evaluation.models.gold import Adjudication, GoldRound, GoldSet, GoldUnit
from evaluation.models.reports import Report
from evaluation.models.runs import Analysis, Run, Score
from evaluation.models.simulations import Simulation, SimulationBatch

__all__ = [
    "Adjudication",
    "AnalogyCheck",
    "AnalogySet",
    "Analysis",
    "CheckedModel",
    "Embedding",
    "EmbeddingFile",
    "GoldRound",
    "GoldSet",
    "GoldUnit",
    "Report",
    "Run",
    "Score",
    "Simulation",
    "SimulationBatch",
]
