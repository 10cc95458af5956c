"""`askgaze bench`: latency of spoken questions in real time, for the graph and for baselines."""
