{% set title = "PostgreSQL" %}
{# The quotes make the 0 a bigint. With an integer there, PostgreSQL would not scan the subquery in parallel. #}
{% set unmerged = "OFFSET '0'" %}

{# Right whatever standard_conforming_strings says. #}
{% macro quoted(text) %}{{ "E" if "\\" in text }}'{{ text.replace("'", "''").replace("\\", "\\\\") }}'{% endmacro %}
{% macro without_nan(x, kind) %}NULLIF({{ x }}, 'NaN'){% endmacro %}

{% macro beyond(value) %}{{ "CAST('%s' AS %s)" % (value, value.kind | upper) if not value.has_nanoseconds }}{% endmacro %}
{% macro date_part(part, x, kind) -%}
    CAST(extract({{ "isodow" if part == "weekday" else part }} FROM CASE WHEN isfinite({{ x }}) THEN {{ x }}{{ " AT TIME ZONE 'UTC'" if kind == "timestamptz" }} END) AS INTEGER)
{%- endmacro %}
{% macro cuts_reached(x, cuts) %}width_bucket({{ x }}, CAST('{ {{ cuts | join(", ") }} }' AS DOUBLE PRECISION[])){% endmacro %}
{% macro lookup(numbers, place) %}(CAST('{ {{ numbers | join(",") }} }' AS INTEGER[]))[{{ place }} + 1]{% endmacro %}
{% macro hexadecimal(x) %}encode({{ x }}, 'hex'){% endmacro %}
{# The C collation lowers only ASCII. ICU looks at a letter's neighbours for these two, and the other engines do not. #}
{% macro lower(x) %}lower(translate({{ x }} COLLATE "und-x-icu", 'İΣ', 'iσ')){% endmacro %}
{# A time goes in UTC. The session keeps its own zone, which the user's filter and formulas depend on. #}
{% macro sent(x, kind) -%}
    {% if kind == "timestamptz" -%}
    {{ sent("(%s AT TIME ZONE 'UTC')" % x, "timestamp") }} || CASE WHEN isfinite({{ x }}) THEN '+00' ELSE '' END
    {%- elif kind in ("date", "timestamp") -%}
    CASE WHEN {{ x }} < '0001-01-01' THEN regexp_replace(CAST({{ x }} AS TEXT), '^([^ ]+)(.*) BC$', E'\\1 (BC)\\2') ELSE CAST({{ x }} AS TEXT) END
    {%- else %}{{ x }}{% endif %}
{%- endmacro %}

{# A checksum of the rows, to tell whether they repeat. #}
{% macro checksum(source, columns) %}SELECT count(*), sum(hashtext(CAST(rsql_row AS TEXT))) FROM (SELECT * FROM {{ source }}) AS rsql_row{% endmacro %}

{# The plan of the rows, to tell whether they may vary. A query is kept apart as a CTE only if it calls a volatile function. #}
{% macro plan(query) %}EXPLAIN (COSTS OFF) WITH rsql_volatile AS NOT MATERIALIZED ({{ query }}) SELECT * FROM rsql_volatile{% endmacro %}

{# Lock the tables of a query until the transaction ends, so that nobody truncates or swaps them meanwhile. #}
{% macro lock(name, query) %}SAVEPOINT {{ name }}; {{ query }}; RELEASE SAVEPOINT {{ name }}{% endmacro %}

{# The columns of a table, and whether the role may read each. #}
{% macro readable(table) %}
SELECT CAST(attname AS TEXT), has_column_privilege(attrelid, attnum, 'SELECT') FROM pg_attribute
WHERE attrelid = CAST({{ table | literal }} AS regclass) AND attnum > 0 AND NOT attisdropped ORDER BY attnum
{% endmacro %}

{# One snapshot for the whole analysis. The settings mark the transaction as rsql's own, and note whether it may keep scratch.
   A replica, and a role or a connection that is read-only by default, may not. Otherwise too it is read-only from
   here on, so that a write of the user's on this connection fails, and is not lost when rsql rolls back. #}
{% macro begin(explicit) %}
{{ "BEGIN" if explicit else "SET TRANSACTION" }} ISOLATION LEVEL REPEATABLE READ;
SET LOCAL rsql.snapshot = 'on';
SELECT set_config('rsql.scratch', CAST(
    current_setting('transaction_read_only') = 'off' AND has_database_privilege(current_database(), 'TEMPORARY') AS TEXT
), true);
{{ forbid_writes() }}
{% endmacro %}
{% macro forbid_writes() %}SAVEPOINT rsql_read_only; SET LOCAL transaction_read_only = on{% endmacro %}

{# The open transaction's isolation, whether rsql began it, and whether it may keep scratch. #}
{% macro snapshot() %}
SELECT
    current_setting('transaction_isolation'),
    COALESCE(current_setting('rsql.snapshot', true) = 'on', false),
    COALESCE(current_setting('rsql.scratch', true) = 'true', false)
{% endmacro %}

{# Compiling a statement of many scans takes longer than running it, and the default work_mem spills cubes. #}
{% macro settings() %}
SET LOCAL jit = off;
SET LOCAL extra_float_digits = 3;
SET LOCAL DateStyle = ISO;
SELECT set_config('work_mem', '64MB', true) WHERE pg_size_bytes(current_setting('work_mem')) < pg_size_bytes('64MB')
{%- endmacro %}

{# Keep a query's rows, with statistics for the planner. The table ends with the transaction, even if the user commits that. #}
{% macro store(name, query) %}CREATE TEMP TABLE {{ name }} ON COMMIT DROP AS{{ "\n" ~ query }};{{ "\n" }}ANALYZE {{ name }}{% endmacro %}
{# Release a scratch table. #}
{% macro drop(name) %}DROP TABLE IF EXISTS pg_temp.{{ name }}{% endmacro %}

{# Releasing a savepoint keeps the locks that were taken under it, and gives back the right to write. #}
{% macro with_right_to_write(statement) %}
RELEASE SAVEPOINT rsql_read_only;
SAVEPOINT rsql_read_only;
{{ settings() }};
{{ statement }};
RELEASE SAVEPOINT rsql_read_only;
{{ forbid_writes() }}
{% endmacro %}
{% macro after_failed_write() %}ROLLBACK TO SAVEPOINT rsql_read_only; SET LOCAL transaction_read_only = on{% endmacro %}

{# Before each statement. Leaving the savepoint undoes these settings. #}
{% macro enter(name, in_storage_order) %}
SAVEPOINT {{ name }};
SET LOCAL transaction_read_only = on;
{% if in_storage_order %}
SET LOCAL max_parallel_workers_per_gather = 0;
SET LOCAL synchronize_seqscans = off;
{% endif %}
{{ settings() }}
{% endmacro %}

{# After each statement, failed or not: the transaction is as it was before. #}
{% macro leave(name) %}ROLLBACK TO SAVEPOINT {{ name }}; RELEASE SAVEPOINT {{ name }}{% endmacro %}

{# Send the rows to the client. #}
{% macro copy(query) %}COPY ({{ query }}) TO STDOUT (FORMAT csv, ENCODING 'UTF8'){% endmacro %}

{# The declared type of a column. #}
{% macro declared(source, field) %}SELECT {{ field.sql }} FROM {{ source }} LIMIT 0{% endmacro %}

{# The digits that a numeric column needs after the point, and whether 38 in all hold it. #}
{% macro scale(source, field) %}
SELECT COALESCE(max(scale(x)), 0), COALESCE(max(abs(x)) < power(CAST(10 AS NUMERIC), 38 - COALESCE(max(scale(x)), 0)) AND max(scale(x)) <= 38, count(x) = 0)
FROM (SELECT NULLIF({{ field.sql }}, 'NaN') AS x FROM {{ source }}) AS numbers
{% endmacro %}

{# Whether doubles keep the values of a numeric column apart. #}
{% macro fits_double(source, field) %}
SELECT count(*) = count(DISTINCT CASE WHEN x = 0 OR abs(x) BETWEEN 1e-300 AND 1e300 OR abs(x) >= 'Infinity' THEN CAST(x AS DOUBLE PRECISION) END)
FROM (SELECT DISTINCT {{ field.sql }} AS x FROM {{ source }} WHERE {{ field.sql }} IS NOT NULL) AS numbers
{% endmacro %}

{# The tables and views that a name could mean. #}
{% macro tables() %}
SELECT CAST(current_database() AS TEXT), CAST(nspname AS TEXT), CAST(relname AS TEXT), pg_table_is_visible(pg_class.oid)
FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname NOT IN ('pg_catalog', 'information_schema')
ORDER BY 3, 2
{% endmacro %}

{# Formulas. A quotient of numerics has more digits than a double. #}
{% set decimal_division, extracted_kind, subtracts_dates, counts_sunday_as_zero = "double", "decimal", true, true %}
{# The session's time zone. #}
{% macro time_zone() %}SELECT current_setting('TimeZone'){% endmacro %}
{% macro in_zone(x, zone) %}({{ x }} AT TIME ZONE {{ zone | literal }}){% endmacro %}
