"""Samples of a project's corpus."""
