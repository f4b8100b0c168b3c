{# The rows that hold a value which has not been seen yet. In: source; columns (each a field, with the values seen).
   Out: one row, with a count for each column. NULL is no value. #}
{% from "algorithms/parts/values.sql" import value %}
SELECT
{% for field, seen in columns %}
    count(CASE WHEN {{ dialect.is_not_among(value(field), seen) }} THEN 1 END) AS c{{ loop.index0 }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ source }}
