{# A first look at the columns.
   Out: one row. The stored rows, and those that they stand for; then for each field its values that are not NULL and, for integers, their range. #}
{% from "algorithms/parts/values.sql" import rows, value %}
SELECT
    count(*) AS stored_rows, {{ rows(weight) }} AS n
{% for field in fields %}
    {% set low, high = ("min(%s)" % field.sql, "max(%s)" % field.sql) if field.kind == "integer" else ("CAST(NULL AS %s)" % dialect.integer,) * 2 %}
    , {{ rows(weight, value(field) ~ " IS NOT NULL") if weight else "count(%s)" % value(field) }} AS known{{ loop.index0 }}, {{ low }} AS low{{ loop.index0 }}, {{ high }} AS high{{ loop.index0 }}
{% endfor %}
FROM {{ source }}
