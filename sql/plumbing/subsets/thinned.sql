{# A random part of the distinct rows, at a rate for each stratum.
   In:  source, fields, weight, factors (for the hash), stratum (SQL), rates.
   Out: v0, v1, ... and the copies that are kept, n. Without `rates`: each stratum, and about how many distinct rows it has. #}
{% from "algorithms/parts/values.sql" import value %}
{% from "fast/tall/scans.sql" import names %}
{% from "plumbing/subsets/draws.sql" import hash_of_row, scrambled, uniform %}
{% set columns = names("v", fields | length) %}
{% set hashed %}
(
    SELECT *, {{ hash_of_row(fields, factors) }} AS mixed
    FROM (
        SELECT {% for field in fields %}{{ value(field) }} AS v{{ loop.index0 }}, {% endfor %}{{ weight or 1 }} AS n, {{ stratum }} AS stratum
        FROM {{ source }}
    ) AS each_row
) AS hashed
{%- endset %}
{% if rates %}
{% set kept %}
floor(CAST(sum(n) AS {{ dialect.double }}) * CASE stratum{% for rate in rates %} WHEN {{ loop.index0 }} THEN {{ rate | literal }}{% endfor %} END + {{ uniform(scrambled("mixed"), factors[-1]) }})
{%- endset %}
SELECT {{ columns }}, CAST({{ kept }} AS {{ dialect.bigint }}) AS n
FROM {{ hashed }}
{% if by_hash_first %}
-- Only to save memory: hashes are smaller to group than rows.
WHERE mixed IN (SELECT mixed FROM {{ hashed }} GROUP BY stratum, mixed HAVING {{ kept }} > 0)
{% endif %}
GROUP BY {{ columns }}, stratum, mixed
HAVING {{ kept }} > 0
{% else %}
SELECT stratum, count(*) AS n FROM (SELECT DISTINCT stratum, mixed FROM {{ hashed }}) AS each_hash GROUP BY stratum
{% endif %}
