"""Offline work: datasets, evaluation, reports, data synthesis, training and benchmarks."""
