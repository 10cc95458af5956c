"""GLARIFY's checkpoints, heatmaps and reply format, which answering and training both use."""
