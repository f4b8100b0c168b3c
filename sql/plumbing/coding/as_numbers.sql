{# Columns as numbers. The `fields` of `source` as doubles. #}
{% from "algorithms/parts/values.sql" import number %}
SELECT {% for field in fields %}{{ number(field.sql, field.kind) }} AS c{{ loop.index0 }}{{ ", " if not loop.last }}{% endfor %}

FROM {{ source }}
