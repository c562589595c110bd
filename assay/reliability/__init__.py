"""How well coders agree. `results` is light; every other module imports NumPy.

`summary.reliability` gives the headline figures and `detail.variable_detail` all the rest for a variable.
`comparison` sets coders against their earlier selves or a reference, and `review` finds units to discuss.
"""
