"""Which columns determine which, and whether they still do."""
