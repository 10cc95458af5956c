"""Makes the method `foveated`'s weights: its name embeddings and its mask ranker."""
