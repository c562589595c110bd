"""Codings: what a coder is shown, saving their answers, and reading and writing in bulk."""
