"""Stored codings, read and written in bulk."""
