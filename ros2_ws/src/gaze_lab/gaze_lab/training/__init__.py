"""GLARIFY's two training stages. `settings` and `stages` can be imported without torch."""
