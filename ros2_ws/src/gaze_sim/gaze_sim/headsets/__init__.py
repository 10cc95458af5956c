"""Simulated headsets that speak their devices' protocols on loopback, for tests and rehearsals."""
