"""A whole study as one zip, which another installation restores."""
