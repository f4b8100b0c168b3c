{# The objects of a long table, in order.
   The objects of a long table in order, each with its value of each of `fields`, and how many it has. #}
{% from "algorithms/parts/values.sql" import value %}
SELECT {{ value(object) }}{% for field in fields %}, min({{ value(field) }}), count(DISTINCT {{ value(field) }}){% endfor %}

FROM {{ source }}
GROUP BY 1
ORDER BY 1
