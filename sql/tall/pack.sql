{# Pack the codes of each row into words w0, w1, ...
   In:  coded (a query with c<position> and d), words (for each, its attributes and their places). #}
SELECT
{% for fields in words %}
    CAST({{ "d" if loop.first else "0" }}
    {%- for position, place in fields %}
        {#- Spark checks each sum and product for overflow, at twice the cost. #}
        {{- " | shiftleft(CAST(c%d AS BIGINT), %d)" % (position, place.shift) if dialect.name == "spark" else " + c%d * CAST(%d AS BIGINT)" % (position, 2 ** place.shift) }}
    {%- endfor %} AS BIGINT) AS w{{ loop.index0 }}{{ "," if not loop.last }}
{% endfor %}
FROM (
{{ coded }}
) AS coded
