"""From votes to one label per unit and variable, and whether the result can serve as a gold standard.

`rules`, `outcomes` and `fitness` need only pydantic. `decide.decide_gold` does the computing.
"""
