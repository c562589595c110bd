"""The reliability of a project's rounds: stored figures, the units behind them, and the team's review."""
