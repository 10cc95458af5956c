"""Recordings, bags, fixations and the synchronizer."""
