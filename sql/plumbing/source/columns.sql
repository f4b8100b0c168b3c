{# Some columns of every row. The `fields` of `source`, as c0, c1, ... A type with no portable form comes as text. #}
{% from "algorithms/parts/values.sql" import value %}
SELECT
{% for field in fields %}
    {{ value(field) if field.kind in ("bytes", "interval", "other") else field.sql }} AS c{{ loop.index0 }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ source }}
