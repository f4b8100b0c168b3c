{# SQLite types values, not columns. For each of `names`: 0 if all are integers, 1 if numbers, else 2. #}
SELECT
{% for name in names %}
    COALESCE(max(CASE typeof({{ name | ident }}) WHEN 'null' THEN 0 WHEN 'integer' THEN 0 WHEN 'real' THEN 1 ELSE 2 END), 0){{ "," if not loop.last }}
{% endfor %}
FROM {{ source }}
