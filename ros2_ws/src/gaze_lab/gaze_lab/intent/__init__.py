"""Trains the intent classifier of `gaze_core.nlu`."""
