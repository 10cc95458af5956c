"""Reading and writing files: text, JSON, spreadsheets, output folders and the cache."""
