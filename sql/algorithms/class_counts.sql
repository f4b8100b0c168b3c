{# How many classes there are, how many have more than one decision, and the rows in those. #}
{% from "algorithms/parts/questions.sql" import cells, class, keyed, rows_where %}
WITH {{ keyed(source, weight, keys, decision) }}, {{ cells(weight, keys, decision) }}, classes AS (
    SELECT count(*) AS decisions, sum(n) AS n FROM cells GROUP BY {{ class(keys) }}
)
SELECT count(*) AS classes, {{ rows_where("decisions > 1", 1) }} AS mixed, {{ rows_where("decisions > 1") }} AS involved
FROM classes
