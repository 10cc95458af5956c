"""A simulated wearer, who stands before a photograph and asks about something in it."""
