{# Chances, from rows (question, class under the base, the candidate's value v, d).
   It equals algorithms/chances.sql. #}
{% from "algorithms/parts/values.sql" import rows as count_rows %}
{% from "algorithms/parts/measures.sql" import chances %}
WITH counts AS (
    SELECT question, class, v, d, CAST({{ count_rows(weight) }} AS DOUBLE) AS n FROM {{ rows }} GROUP BY ALL
),
{{ chances(["class"]) }}
