"""The planner, simulations, and the gap that a score can expect from its gold set."""
