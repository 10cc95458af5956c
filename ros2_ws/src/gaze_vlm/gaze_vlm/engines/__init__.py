"""Fast implementations of the vision encoder and the language model, and their caches."""
