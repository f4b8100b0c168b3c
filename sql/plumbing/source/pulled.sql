{# The rows to copy here. The `fields` of `source` in a form that another engine reads back alike. #}
{% from "algorithms/parts/values.sql" import value %}
SELECT
{% for field in fields %}
    {{ value(field) if field.kind in ("text", "bytes", "interval", "other", "decimal") else dialect.sent(field.sql, field.kind) }} AS c{{ loop.index0 }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ source }}
