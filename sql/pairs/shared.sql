{# Shared pairs: for each attribute of `some` and each of `others`, the pairs of rows that both discern.
   In:  some, others (place, and words w0, w1, ... with a bit for each pair of rows),
        planes (what a bit is worth -> the words in which it is), width (the rows of `others`).
   Out: cell (the two places as one number), shared.
   bit_count gives a TINYINT, which holds the sum of two 63-bit words; casts are the dear part. #}
SELECT
    x.place * {{ width }} + y.place AS cell,
{% for worth, words in planes.items() %}
    {{ "+ " if not loop.first }}{{ "%d::BIGINT * " % worth if worth > 1 or not loop.last }}(
    {% for two in words | batch(2) %}
        {{ "+ " if not loop.first }}CAST({% for w in two %}bit_count(x.w{{ w }} & y.w{{ w }}){{ " + " if not loop.last }}{% endfor %} AS INTEGER)
    {% endfor %}
    )
{% endfor %}
    AS shared
FROM {{ others }} AS y CROSS JOIN {{ some }} AS x
