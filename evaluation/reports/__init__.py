"""The report on a gold set and its runs, and the bundle that lets others check it."""
