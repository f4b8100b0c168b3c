{# The number of values of some columns, with NULL as one. In: source (see distinct_rows.sql), xs. Out: one row. #}
SELECT
{% for x in xs %}
    count(DISTINCT {{ x }}) + CASE WHEN count({{ x }}) < count(*) THEN 1 ELSE 0 END AS c{{ loop.index0 }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ source }}
