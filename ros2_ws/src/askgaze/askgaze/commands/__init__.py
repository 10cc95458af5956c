"""One module for each command. Its `run(values, arguments)` returns the exit status."""
