"""Ways to tell a good answer or region from a bad one, and how sure the difference is."""
