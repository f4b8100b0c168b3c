{# Each distinct row once, to be split at random. Out: its `fields` as v0, v1, ..., its copies n, and a hash. #}
{% from "algorithms/parts/values.sql" import rows, value %}
{% from "fast/tall/scans.sql" import names %}
{% from "plumbing/subsets/draws.sql" import hash_of_row, scrambled %}
{% set columns = names("v", fields | length) %}
SELECT {{ columns }}, n, {{ scrambled("mixed") }} AS hash
FROM (
    SELECT {{ columns }}, {{ rows(weight and "n") }} AS n, {{ hash_of_row(fields, factors) }} AS mixed
    FROM (SELECT {% for field in fields %}{{ value(field) }} AS v{{ loop.index0 }}, {% endfor %}{{ weight or 1 }} AS n FROM {{ source }}) AS each_row
    GROUP BY {{ columns }}
) AS merged
