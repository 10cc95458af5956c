"""Ground truth and statistics, shared by studies, the simulated wearer and experiments."""
