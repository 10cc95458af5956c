"""An experiment's results as tables, charts and one page."""
