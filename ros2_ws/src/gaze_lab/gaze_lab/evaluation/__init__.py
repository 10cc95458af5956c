"""Runs an experiment's conditions over its dataset, and keeps a row for each question."""
