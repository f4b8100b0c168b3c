"""Choose columns, bin them, code them as small integers, and keep the way back to names and values."""
