{# The memory that DuckDB may use, as text such as "3.7 GiB". #}
SELECT current_setting('memory_limit')
