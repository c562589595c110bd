"""Statistics, tables and charts for content analysis. Needs no server and no database."""
