"""The tables of gold sets, runs and scores."""
