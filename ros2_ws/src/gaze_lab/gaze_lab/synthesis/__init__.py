"""Training data for GLARIFY, from narrated videos or from outlined photographs."""
