"""Celery tasks, one module per area."""
