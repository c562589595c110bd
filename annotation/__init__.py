"""Projects, people, codebooks, units, samples, rounds, codings and reliability."""
