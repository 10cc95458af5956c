"""Simulated headsets that serve their devices' real network protocols on the loopback address."""
