{# Settings for a DuckDB connection that rsql opened. A user's connection is left as it is.
   The optimizer would turn a long IN list into a join, after which rows come back in any order. #}
SET enable_progress_bar = false;
SET disabled_optimizers = 'in_clause'
