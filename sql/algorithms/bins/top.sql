{# A column's commonest values. A tie goes to the lesser. #}
{% from "algorithms/parts/values.sql" import value %}
SELECT v FROM (SELECT {{ value(field) }} AS v FROM {{ source }}) AS each_row
WHERE v IS NOT NULL
GROUP BY v
ORDER BY count(*) DESC, v
LIMIT {{ count }}
