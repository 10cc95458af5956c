"""Reports of an experiment's results: summary tables, charts, an HTML page and CSV files."""
