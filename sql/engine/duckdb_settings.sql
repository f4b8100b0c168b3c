{# Settings for a DuckDB connection that rsql opened. A user's connection is left as it is. #}
SET enable_progress_bar = false
