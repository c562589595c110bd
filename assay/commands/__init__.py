"""The commands that need no server and no database. `assay_site.cli` registers them.

Each imports numpy and pandas inside its function, so that the others start quickly.
"""
