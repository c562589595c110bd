"""How far F1 against an imperfect gold set is from the true F1: the simulation, and the planner."""
