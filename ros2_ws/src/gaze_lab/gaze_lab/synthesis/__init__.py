"""Synthesizes training data for GLARIFY, from narrated videos or annotated photographs."""
