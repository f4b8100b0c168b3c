{# Offenders: the classes of `keys` with the most exceptions in one other column, given as `decision`.
   Out, for the commonest `values` of each of the first `classes`: the keys, the value, its rows, the class's rows and
   exceptions, its place, and the exceptions of all classes. The winner is first, as in parts/exceptions.sql. #}
{% from "algorithms/parts/questions.sql" import cells, class, in_order, keyed, shown %}
WITH {{ keyed(source, weight, keys, decision) }}, {{ cells(weight, keys, decision) }}, sized AS (
    SELECT *, sum(n) OVER (PARTITION BY {{ class(keys) }}) AS class_rows, max(n) OVER (PARTITION BY {{ class(keys) }}) AS votes,
        sum(n) OVER (PARTITION BY d1) AS overall
    FROM cells
), mixed AS (
    SELECT *,
        row_number() OVER (PARTITION BY {{ class(keys) }} ORDER BY n DESC, overall DESC, {{ dialect.nulls_last("d1") }}) AS place,
        dense_rank() OVER (ORDER BY class_rows - votes DESC, {{ in_order("sized", [("k", keys)]) }}) AS class_place
    FROM sized
    WHERE class_rows > votes{% for _ in keys if skip_null %} AND k{{ loop.index }} IS NOT NULL{% endfor +%}
), totalled AS (
    SELECT *, sum(CASE WHEN place > 1 THEN n ELSE 0 END) OVER () AS all_exceptions FROM mixed
)
SELECT
{{ shown("k", keys) }}{{ shown("d", decision) }}    n, CAST(class_rows AS {{ dialect.bigint }}) AS class_rows, class_place, CAST(all_exceptions AS {{ dialect.bigint }}) AS all_exceptions
FROM totalled
WHERE class_place <= {{ classes }} AND place <= {{ values }}
ORDER BY class_place, place
