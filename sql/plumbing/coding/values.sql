{# A column's values. The distinct values of `field`, NULL aside, in the order of their codes. #}
{% from "algorithms/parts/values.sql" import value %}
SELECT v FROM (SELECT DISTINCT {{ value(field) }} AS v FROM {{ source }}) AS each_value
WHERE v IS NOT NULL
ORDER BY v
