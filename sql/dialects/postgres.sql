{% set title, unmerged = "PostgreSQL", "OFFSET 0" %}

{# Right whatever standard_conforming_strings says. #}
{% macro quoted(text) %}{{ "E" if "\\" in text }}'{{ text.replace("'", "''").replace("\\", "\\\\") }}'{% endmacro %}
{% macro without_nan(x, kind) %}NULLIF({{ x }}, 'NaN'){% endmacro %}

{# One read-only snapshot for the whole analysis. The setting marks the transaction as rsql's own. #}
{% macro begin(explicit) %}
{{ "BEGIN" if explicit else "SET TRANSACTION" }} ISOLATION LEVEL REPEATABLE READ, READ ONLY;
SET LOCAL rsql.snapshot = 'on'
{% endmacro %}

{# The open transaction's isolation, and whether rsql began it. #}
{% macro snapshot() %}
SELECT current_setting('transaction_isolation'), COALESCE(current_setting('rsql.snapshot', true) = 'on', false)
{% endmacro %}

{# Before each statement. Leaving the savepoint undoes these settings.
   Compiling a statement of many scans takes longer than running it, and the default work_mem spills cubes. #}
{% macro enter(name, in_storage_order) %}
SAVEPOINT {{ name }};
SET LOCAL transaction_read_only = on;
SET LOCAL jit = off;
SET LOCAL extra_float_digits = 3;
SET LOCAL DateStyle = ISO;
{% if in_storage_order %}
SET LOCAL max_parallel_workers_per_gather = 0;
SET LOCAL synchronize_seqscans = off;
SET LOCAL TimeZone = UTC;
{% endif %}
SELECT set_config('work_mem', '64MB', true) WHERE pg_size_bytes(current_setting('work_mem')) < pg_size_bytes('64MB')
{% endmacro %}

{# After each statement, failed or not: the transaction is as it was before. #}
{% macro leave(name) %}ROLLBACK TO SAVEPOINT {{ name }}; RELEASE SAVEPOINT {{ name }}{% endmacro %}

{# Send the rows to the client. #}
{% macro copy(query) %}COPY ({{ query }}) TO STDOUT (FORMAT csv, ENCODING 'UTF8'){% endmacro %}

{# The declared type of a column. #}
{% macro declared(source, field) %}SELECT {{ field.sql }} FROM {{ source }} LIMIT 0{% endmacro %}

{# The most digits after the point in a numeric column, or NULL where 38 digits cannot hold it. #}
{% macro scale(source, field) %}
SELECT CASE WHEN max(scale({{ field.sql }})) <= 20 AND max(abs(NULLIF({{ field.sql }}, 'NaN'))) < 1e18 THEN max(scale({{ field.sql }})) END
FROM {{ source }}
{% endmacro %}

{# The tables and views that a name could mean. #}
{% macro tables() %}
SELECT CAST(current_database() AS TEXT), CAST(nspname AS TEXT), CAST(relname AS TEXT), pg_table_is_visible(pg_class.oid)
FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname NOT IN ('pg_catalog', 'information_schema')
ORDER BY 3, 2
{% endmacro %}
