"""Accounts, one-time links and API tokens."""
