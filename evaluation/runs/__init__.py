"""Runs: uploads of a model's predictions."""
