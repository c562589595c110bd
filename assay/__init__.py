"""Statistics, tables and charts for content analysis. Needs no server and no database."""

__version__ = "0.2.0"
