"""Scores: runs measured against gold sets, and what can be learnt from them."""
