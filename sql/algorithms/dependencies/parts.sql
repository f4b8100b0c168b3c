{# What the counts of dependencies share. A class's surplus is its rows but one, so the classes number the rows less all surpluses. #}

{# The rows of a class: the stored ones, or `by_copies` all that they stand for. #}
{% macro units(by_copies) %}{{ "sum(n)" if by_copies else "count(*)" }}{% endmacro %}

{% macro known(left, null_codes) -%}
    TRUE{% for column in left if column in null_codes %} AND c{{ column }} <> {{ null_codes[column] }}{% endfor %}
{%- endmacro %}

{# From the CTE cells (question, the `keys` of a class, units, n) to each question's surplus, exceptions and gini impurity. #}
{% macro errors(keys) %}
classes AS (
    SELECT question, sum(units) AS units, sum(n) AS n, max(n) AS votes, sum(CAST(n AS {{ dialect.double }}) * n) AS squares
    FROM cells
    GROUP BY question, {{ keys }}
)
SELECT
    question,
    CAST(sum(units - 1) AS {{ dialect.bigint }}) AS surplus,
    CAST(sum(n - votes) AS {{ dialect.bigint }}) AS exceptions,
    sum(CASE WHEN n > votes THEN n - squares / n ELSE 0 END) AS gini
FROM classes
GROUP BY question
{% endmacro %}
