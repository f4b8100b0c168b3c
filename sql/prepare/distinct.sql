{# The number of distinct values, NULL aside, of each of `fields`, in one row.
   PostgreSQL sorts for count(DISTINCT) but hashes a subquery; Spark would run a job for each subquery. #}
{% from "macros/values.sql" import value %}
SELECT
{% for field in fields %}
    {% if dialect.name == "spark" %}
    count(DISTINCT {{ value(field) }})
    {%- else %}
    (SELECT count(v) FROM (SELECT DISTINCT {{ value(field) }} AS v FROM {{ source }}) AS each_value)
    {%- endif %} AS c{{ loop.index0 }}{{ "," if not loop.last }}
{% endfor %}
{% if dialect.name == "spark" %}FROM {{ source }}{% endif %}
