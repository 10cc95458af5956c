"""The browser console: HTTP routes, the state behind each page, and the pages themselves."""
