{# Errors: how far some columns are from determining another.
   In:  source (coded rows), left, right (one column), null_codes (of the columns whose NULL is skipped). Out: see parts.sql. #}
{% from "algorithms/dependencies/parts.sql" import errors, known, units %}
{% from "algorithms/parts/values.sql" import rows %}
{% set keys %}k0{% for column in left %}, c{{ column }}{% endfor %}{% endset %}
WITH cells AS (
    SELECT {{ question }} AS question, {{ keys }}, {{ units(by_copies) }} AS units, {{ rows(weighted and "n") }} AS n
    FROM (SELECT *, 0 AS k0, c{{ right[0] }} AS v FROM {{ source }} WHERE {{ known(left, null_codes) }}) AS keyed
    GROUP BY {{ keys }}, v
), {{ errors(keys) }}
