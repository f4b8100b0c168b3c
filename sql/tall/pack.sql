{# Pack the codes of each row into words w0, w1, ...
   In:  coded (a query with c<position> and d), words (for each, its attributes and their places). #}
SELECT
{% for fields in words %}
    CAST({{ "d" if loop.first else "0" }}
    {%- for position, place in fields %}
        {#- Spark checks each sum and product for overflow, at twice the cost. #}
        {%- if dialect.name == "spark" %} | shiftleft(CAST(c{{ position }} AS BIGINT), {{ place.shift }})
        {%- else %} + c{{ position }} * CAST({{ 2 ** place.shift }} AS BIGINT)
        {%- endif %}
    {%- endfor %} AS BIGINT) AS w{{ loop.index0 }}{{ "," if not loop.last }}
{% endfor %}
FROM (
{{ coded }}
) AS coded
