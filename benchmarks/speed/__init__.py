"""The speed of the platform. docs/speed.md has the results."""

import os

# As Assay's settings do. Here NumPy is loaded before them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
