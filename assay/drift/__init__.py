"""Changes along each coder's own sequence. `assay.drift.detect.detect_drift` is the entry point."""
