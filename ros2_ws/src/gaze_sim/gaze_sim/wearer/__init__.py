"""A simulated wearer who stands in front of a photograph and asks about an object in it."""
