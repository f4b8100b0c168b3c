{# Up to `most` distinct values of each of `fields`, among the first `rows` rows or among all.
   Out: one row, with an array for each field. #}
{% from "macros/values.sql" import value %}
{% set rows_of = "(SELECT * FROM %s LIMIT %d) AS head" % (source, rows) if rows else source %}
SELECT
{% for field in fields %}
    {% if dialect.name == "spark" %}
    slice(collect_set({{ value(field) }}), 1, {{ most }})
    {%- else %}
    (SELECT array_agg(v) FROM (
        SELECT DISTINCT {{ value(field) }} AS v FROM {{ rows_of }} WHERE {{ value(field) }} IS NOT NULL LIMIT {{ most }}
    ) AS few)
    {%- endif %} AS c{{ loop.index0 }}{{ "," if not loop.last }}
{% endfor %}
{% if dialect.name == "spark" %}FROM {{ rows_of }}{% endif %}
