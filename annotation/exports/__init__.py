"""A project's units and codings as tables."""
