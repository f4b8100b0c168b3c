{# A relation: `rows` rows of `source`, the same for one seed and one stored order.
   Rows are numbered, and taken in the order of a scrambling of their numbers by `factors`. #}
{% set prime = 2147483647 %}
{% if dialect.name == "spark" %}
(SELECT * FROM {{ source }} ORDER BY rand({{ factors[0] }}) LIMIT {{ rows }}) AS sample
{% else %}
(
    SELECT * FROM (
        SELECT *, (row_number() OVER () * {{ factors[0] }} + {{ factors[1] }}) % {{ prime }} AS rsql_draw FROM {{ source }}
    ) AS numbered
    ORDER BY rsql_draw * rsql_draw % {{ prime }} * rsql_draw % {{ prime }}, rsql_draw
    LIMIT {{ rows }}
) AS sample
{% endif %}
