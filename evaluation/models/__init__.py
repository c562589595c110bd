"""The tables of gold sets, runs and scores."""

from evaluation.models.gold import Adjudication, GoldRound, GoldSet, GoldUnit

__all__ = ["Adjudication", "GoldRound", "GoldSet", "GoldUnit"]
