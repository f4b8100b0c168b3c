{# The start of a statement: the CTE `ranked`, with the rows of each class that has several decisions.
   A class's winner is its commonest decision; a tie goes to the commoner overall, and then to the lesser.
   A row has the winner as e1, ..., its `votes`, `class_rows`, and the `place` of its own decision: above 1 it is an exception.
   With `skip_null`, a row that has a NULL key is in no class. #}
{% from "algorithms/parts/questions.sql" import class, keyed, numbered, rows_over %}
{% macro ranked(source, weight, keys, decision, ids, skip_null) %}
WITH {{ keyed(source, weight, keys, decision, ids) }}, counted AS (
    SELECT
        *,
        {{ rows_over(weight, class(keys)) }} AS class_rows,
        {{ rows_over(weight, class(keys) ~ ", " ~ numbered("d", decision)) }} AS agreeing,
        {{ rows_over(weight, numbered("d", decision)) }} AS overall
    FROM keyed
), ranked AS (
    SELECT
        *,
        {% for _ in decision %}
        first_value(d{{ loop.index }}) OVER by_votes AS e{{ loop.index }},
        {% endfor %}
        first_value(agreeing) OVER by_votes AS votes,
        dense_rank() OVER by_votes AS place
    FROM counted
    WHERE agreeing < class_rows{% for _ in keys if skip_null %} AND k{{ loop.index }} IS NOT NULL{% endfor +%}
    WINDOW by_votes AS (PARTITION BY {{ class(keys) }} ORDER BY agreeing DESC, overall DESC{% for _ in decision %}, {{ dialect.nulls_last("d%d" % loop.index) }}{% endfor %})
)
{%- endmacro %}
