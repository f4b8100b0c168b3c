{# A relation: the finite values of `fields`, one under another.
   Out: attribute (the field's place), x, and the level of each of `decisions` as d0, d1, ... #}
{% from "macros/values.sql" import level, number %}
{% set decided %}{% for field, column in decisions %}, {{ level(field, column) }} AS d{{ loop.index0 }}{% endfor %}{% endset %}
{% set infinity = ("inf" | float) | literal %}
(
    SELECT * FROM (
    {% if dialect.name == "spark" %}
        SELECT stack({{ fields | length }}{% for field in fields %}, {{ loop.index0 }}, {{ number(field.sql, field.kind) }}{% endfor %}) AS (attribute, x){{ decided }}
        FROM {{ source }}
    {% else %}
        {% for field in fields %}
        SELECT {{ loop.index0 }} AS attribute, {{ number(field.sql, field.kind) }} AS x{{ decided }} FROM {{ source }}{{ " UNION ALL" if not loop.last }}
        {% endfor %}
    {% endif %}
    ) AS stacked
    WHERE abs(x) < {{ infinity }}
) AS numbers
