{# A FROM clause: binned rows, with those that are coded alike as one. Every sum over them is the same.
   In: source (see binned.sql), features (their number). Out: c0, c1, ..., y, part and n. #}
{% set columns %}{% for place in range(features) %}c{{ place }}, {% endfor %}y, part{% endset %}
(SELECT {{ columns }}, CAST(sum(n) AS {{ dialect.bigint }}) AS n FROM {{ source }} GROUP BY {{ columns }}) AS merged
