{# A first look at the columns.
   Out: one row. The rows; then for each field its values that are not NULL and, for integers, their range. #}
{% from "algorithms/parts/values.sql" import value %}
SELECT
    count(*) AS n
{% for field in fields %}
    {% set low, high = ("min(%s)" % field.sql, "max(%s)" % field.sql) if field.kind == "integer" else ("CAST(NULL AS INT)",) * 2 %}
    , count({{ value(field) }}) AS known{{ loop.index0 }}, {{ low }} AS low{{ loop.index0 }}, {{ high }} AS high{{ loop.index0 }}
{% endfor %}
FROM {{ source }}
