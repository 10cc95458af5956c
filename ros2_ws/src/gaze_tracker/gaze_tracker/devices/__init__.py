"""Drivers for live headsets."""
