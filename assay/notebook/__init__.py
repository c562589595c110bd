"""Assay in a notebook: a client of the REST API, and the statistics on ordinary DataFrames."""

from assay.notebook.client import AssayError, Client
from assay.notebook.statistics import gold, reliability, score
from assay.scoring.options import Reading

__all__ = ["AssayError", "Client", "Reading", "gold", "reliability", "score"]
