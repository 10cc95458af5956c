"""The console in the browser: its site, what stands behind each page, and the pages."""
