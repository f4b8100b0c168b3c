{# The memory that DuckDB may use, as text such as "3.7 GiB", and its threads. #}
SELECT current_setting('memory_limit'), current_setting('threads')
