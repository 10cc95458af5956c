"""GLARIFY: whole frames, with each one's gaze heatmap projected onto its visual tokens."""
