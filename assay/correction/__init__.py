"""Precision, recall and F1 as they would be against error-free gold: from the votes, or from an audit."""
