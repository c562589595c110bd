"""Rounds: opening them, who codes what, training, progress and closing."""
