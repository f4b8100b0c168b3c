{# Chances, from rows (question, class under the base, the candidate's value v, d).
   It equals algorithms/chances.sql. #}
{% from "algorithms/parts/measures.sql" import chances %}
WITH counts AS (
    SELECT question, class, v, d, CAST(count(*) AS DOUBLE) AS n FROM {{ rows }} GROUP BY ALL
),
{{ chances(["class"]) }}
