{# The `count` commonest values of `field`. A tie goes to the lesser. #}
{% from "macros/values.sql" import value %}
SELECT v FROM (SELECT {{ value(field) }} AS v FROM {{ source }}) AS each_row
WHERE v IS NOT NULL
GROUP BY v
ORDER BY count(*) DESC, v
LIMIT {{ count }}
