"""`askgaze bench`: spoken questions at real speed through the graph, and through its rivals."""
