{# Each distinct row once, with the number of its copies; or a random part of those rows.
   In:  rows (source, fields, weight, stratum, hash). For a part also rates (for each stratum), factor (to draw by), and
        either by_hash (see copies_by_hash.sql) or, if hardly a row has a copy, short_hash: a hash of a few columns.
        That may draw far more rows than are `expected`, so they are cut off at twice as many.
   Out: the fields as v0, v1, ..., stratum, row_hash, n. #}
{% from "plumbing/rows/parts.sql" import copies_kept, value_names, values_of %}
{% set columns = value_names(rows.fields | length) %}
{% if rates and by_hash %}
SELECT {{ columns }}, stratum, row_hash, {{ copies_kept("sum(n)", rates, factor) }} AS n
FROM (SELECT *, {{ rows.hash }} AS row_hash FROM {{ values_of(rows) }} {{ dialect.unmerged }}) AS hashed
WHERE row_hash IN (SELECT row_hash FROM {{ by_hash }} WHERE {{ copies_kept("n", rates, factor) }} > 0)
GROUP BY {{ columns }}, stratum, row_hash
HAVING {{ copies_kept("sum(n)", rates, factor) }} > 0
{% else %}
SELECT {{ columns }}, stratum, {{ rows.hash }} AS row_hash, CAST(sum(n) AS {{ dialect.bigint }}) AS n
{% if rates %}
FROM (SELECT *, {{ short_hash }} AS short_hash FROM {{ values_of(rows) }} {{ dialect.unmerged }}) AS hashed
WHERE {{ copies_kept(1, rates, factor, "short_hash") }} > 0
{% else %}
FROM {{ values_of(rows) }}
{% endif %}
GROUP BY {{ columns }}, stratum
{% if rates %}LIMIT {{ 2 * expected }}{% endif %}

{% endif %}
