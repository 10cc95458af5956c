"""Simulation: a wearer, headsets that speak real protocols, and the demo scene."""
