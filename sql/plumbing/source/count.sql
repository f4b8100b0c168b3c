{# How many rows there are. The rows of `source`, and those of them in which none of `fields` is NULL. #}
{% from "algorithms/parts/values.sql" import all_known, rows %}
SELECT {{ rows(weight) }}, {{ rows(weight, all_known(fields)) }} FROM {{ source }}
