"""The offline pipeline and the simulated wearer."""
