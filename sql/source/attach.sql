{# Open the DuckDB file at `path`, for reading only. #}
ATTACH {{ path | literal }} AS {{ name | ident }} (READ_ONLY, TYPE duckdb);
USE {{ name | ident }}
