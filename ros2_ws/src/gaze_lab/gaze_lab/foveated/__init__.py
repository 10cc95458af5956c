"""Training for the method `foveated`: its mask ranker, and its name probe."""
