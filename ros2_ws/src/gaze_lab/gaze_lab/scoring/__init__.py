"""Scoring of regions and answers: by ground truth, by LLM judges and by human raters."""
