"""Grounding: from a query to the objects that it points at."""
