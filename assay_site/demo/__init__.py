"""`assay demo`: a finished study, with invented texts and simulated coders and models.

`build.CHAPTERS` lists its steps. A feature joins the demo as one module with one function on that list.
"""
