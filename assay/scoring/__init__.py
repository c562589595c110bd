"""A model's predictions measured against a gold set.

`match.match_run` joins a run to the gold set; `score.score_run` and the other analyses take its result.
This file, `options`, `results`, `findings` and `verdict` import nothing heavier than pydantic.
"""
