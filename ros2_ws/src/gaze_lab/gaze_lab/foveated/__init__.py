"""Makes the weights that `foveated` grounds with: its name embeddings and its mask ranker."""
