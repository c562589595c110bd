"""REST endpoints. Each module with a `router` is mounted under /api/v1/."""
