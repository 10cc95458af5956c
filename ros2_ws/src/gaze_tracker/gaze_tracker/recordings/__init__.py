"""Readers of recorded sessions. Each converts to askgaze's conventions once, here at the edge."""
