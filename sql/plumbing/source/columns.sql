{# Some columns of every row. The `fields` of `source`, as c0, c1, ... A type with no portable form comes as text. #}
SELECT
{% for field in fields %}
    {{ "CAST(%s AS %s)" % (field.sql, dialect.text) if field.kind == "other" else field.sql }} AS c{{ loop.index0 }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ source }}
