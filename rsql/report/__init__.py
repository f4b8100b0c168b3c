"""One HTML page that explains a table."""
