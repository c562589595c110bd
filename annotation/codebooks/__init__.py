"""The codebook of a project: its draft and its published versions."""
