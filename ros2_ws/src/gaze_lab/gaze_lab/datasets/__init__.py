"""Collections of recordings with questions, each read as takes."""
