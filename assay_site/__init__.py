"""Every process of Assay imports this first: a command, the server and a worker."""

import gc
import os

# At the default of 700, Python spends half of a bulk read looking for cycles among the rows.
gc.set_threshold(50_000)
# Our products of vectors are too short to share out. Threads would only spin, on cores that coders need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# We use none, and looking for them reads the metadata of every installed package.
os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "true")
