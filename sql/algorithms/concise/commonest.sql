{# The `most` commonest values of each of the expressions `xs`. A tie goes to the lesser. Out: one row, an array for each. #}
SELECT
{% for x in xs %}
    (SELECT array_agg(COALESCE(v, NULL)) FROM (
        SELECT v FROM (SELECT {{ x }} AS v, {{ weight or 1 }} AS n FROM {{ source }}) AS each_row
        WHERE v IS NOT NULL GROUP BY v ORDER BY sum(n) DESC, v LIMIT {{ most }}
    ) AS listed) AS c{{ loop.index0 }}{{ "," if not loop.last }}
{% endfor %}
