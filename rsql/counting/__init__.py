"""Questions in batches, answered in SQL: by the plain counter, or by a fast one that equals it."""
