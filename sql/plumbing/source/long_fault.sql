{# A cell of a long table that is given more than once, or lacks its object or attribute. #}
{% from "algorithms/parts/values.sql" import value %}
SELECT {{ value(object) }} AS rsql_object, {{ value(attribute) }} AS rsql_attribute, count(*)
FROM {{ source }}
GROUP BY 1, 2
HAVING count(*) > 1 OR rsql_object IS NULL OR rsql_attribute IS NULL
ORDER BY 1, 2
LIMIT 1
