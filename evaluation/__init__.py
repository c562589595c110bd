"""Gold sets, runs, scores and reports."""
