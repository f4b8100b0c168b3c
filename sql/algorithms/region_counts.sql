{# The rows of a set, and of its lower and upper approximations. Then the set's own rows in those two. #}
{% from "algorithms/parts/questions.sql" import class, in_lower, in_upper, keyed, rows_where %}
WITH {{ keyed(source, weight, keys, inside=inside) }}, classes AS (
    SELECT sum(inside{{ " * weight" if weight }}) AS inside, {{ "sum(weight)" if weight else "count(*)" }} AS n FROM keyed GROUP BY {{ class(keys) }}
)
SELECT
    CAST(sum(inside) AS {{ dialect.bigint }}) AS inside,
    {{ rows_where(in_lower("inside", "n", thresholds)) }} AS lower_rows,
    {{ rows_where(in_upper("inside", "n", thresholds)) }} AS upper_rows,
    {{ rows_where(in_lower("inside", "n", thresholds), "inside") }} AS lower_inside,
    {{ rows_where(in_upper("inside", "n", thresholds), "inside") }} AS upper_inside
FROM classes
