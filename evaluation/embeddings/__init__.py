"""Word embeddings, analogy sets, and the checks of the one by the other."""
