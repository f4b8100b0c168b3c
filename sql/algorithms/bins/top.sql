{# A column's commonest values. A tie goes to the lesser. #}
{% from "algorithms/parts/values.sql" import rows, value %}
SELECT v FROM (SELECT {{ value(field) }} AS v, {{ weight or 1 }} AS n FROM {{ source }}) AS each_row
WHERE v IS NOT NULL
GROUP BY v
ORDER BY {{ rows(weight and "n") }} DESC, v
LIMIT {{ count }}
