"""Dataset readers. Each presents its data as recordings with questions and ground truth."""
