"""One module a command. Each has `run(values, arguments)`, which gives the exit status."""
