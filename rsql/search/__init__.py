"""The loops. They hold no SQL and no engine's name, and ask a scorer for batches."""
