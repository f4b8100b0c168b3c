{# The cells of a long table, with their object and attribute numbered in order from 0. #}
{% from "algorithms/parts/values.sql" import value %}
WITH cells AS (
    SELECT {{ value(object) }} AS object, {{ value(attribute) }} AS attribute, {{ value(cell) }} AS value FROM {{ source }}
)
SELECT o.number AS object, a.number AS attribute, value
FROM cells
JOIN (SELECT object, row_number() OVER (ORDER BY object) - 1 AS number FROM cells GROUP BY object) AS o USING (object)
JOIN (SELECT attribute, row_number() OVER (ORDER BY attribute) - 1 AS number FROM cells GROUP BY attribute) AS a USING (attribute)
