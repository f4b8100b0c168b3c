{# Pack the codes of each row into words w0, w1, ...
   In:  coded (a query with c<position> and d), words (for each, its attributes and their places). #}
SELECT
{% for fields in words %}
    CAST({{ "d" if loop.first else "0" }}
    {%- for position, place in fields %} {{ dialect.with_field("c%d" % position, place.shift) }}{% endfor %} AS {{ dialect.bigint }}) AS w{{ loop.index0 }}{{ "," if not loop.last else ", n" if weighted }}
{% endfor %}
FROM (
{{ coded }}
) AS coded
