{# Tallies of base + candidate, from rows (question, class under the base, the candidate's value v, d).
   It equals algorithms/tallies.sql. #}
{% from "algorithms/parts/values.sql" import rows as count_rows %}
{% from "algorithms/parts/measures.sql" import tallies %}
WITH cells AS (
    SELECT question, class, v, {{ count_rows(weight) }} AS n FROM {{ rows }} GROUP BY question, class, v, d
),
{{ tallies(["class", "v"], measures, exact) }}
