"""One small protocol of batch questions, answered in SQL by two layouts."""
