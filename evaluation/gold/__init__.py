"""Gold sets: pooling votes, adjudication, freezing and correction."""
