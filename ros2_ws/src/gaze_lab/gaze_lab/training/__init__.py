"""GLARIFY's two stages of training. Importing anything in here but `settings` loads torch."""
