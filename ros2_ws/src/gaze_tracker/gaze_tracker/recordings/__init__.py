"""Readers and writers of recordings. Readers convert to askgaze's units and axes."""
