{# Tallies: what each of many sets of attributes leaves undecided.
   In:  rows (base: the set's number, key: a row's codes on that set side by side, d), measures.
   It equals algorithms/tallies.sql. #}
{% from "algorithms/parts/values.sql" import rows as count_rows %}
{% from "algorithms/parts/measures.sql" import tallies %}
WITH cells AS (
    SELECT base AS question, key, {{ count_rows(weight) }} AS n FROM {{ rows }} GROUP BY base, key, d
),
{{ tallies(["key"], measures, exact) }}
