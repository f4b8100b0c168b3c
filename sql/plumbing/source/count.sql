{# How many rows there are. The rows of `source`, and those of them in which none of `fields` is NULL. #}
{% from "algorithms/parts/values.sql" import all_known %}
SELECT count(*), count(CASE WHEN {{ all_known(fields) }} THEN 1 END) FROM {{ source }}
