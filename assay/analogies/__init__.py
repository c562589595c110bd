"""Word embeddings, checked by analogies: a is to b as c is to what?

`answering.answer` puts the questions to one file of vectors; `scoring` and `comparing` take its results.
This file, `options`, `results`, `misses` and `questions` do not import NumPy.
"""
