{# Which of some columns, given as `decision`, vary within a class of `keys`.
   Out: the table's rows, and for each column 1 if it does. With `skip_null`, a class with a NULL key is none. #}
{% from "algorithms/parts/questions.sql" import class, keyed %}
{% from "algorithms/parts/values.sql" import rows %}
WITH {{ keyed(source, weight, keys, decision) }}, classes AS (
    SELECT {{ rows(weight and "weight") }} AS n
    {% for _ in decision %}
        {% set d = "CASE WHEN d%d THEN 1 WHEN NOT d%d THEN 0 END" % (loop.index, loop.index) if loop.index0 in booleans else "d%d" % loop.index %}
        , CASE WHEN (min({{ d }}) < max({{ d }}) OR count(d{{ loop.index }}) NOT IN (0, count(*))){% for _ in keys if skip_null %} AND k{{ loop.index }} IS NOT NULL{% endfor %} THEN 1 ELSE 0 END AS varies{{ loop.index }}
    {% endfor %}
    FROM keyed
    GROUP BY {{ class(keys) }}
)
SELECT CAST(COALESCE(sum(n), 0) AS {{ dialect.bigint }}) AS n{% for _ in decision %}, max(varies{{ loop.index }}) AS varies{{ loop.index }}{% endfor %} FROM classes
