{# Shared pairs: the pairs of rows that two attributes both discern.
   One is among the first `rows` of `masks`, and the other is any of them.
   In:  masks (place, and 63-bit words w0, w1, ... with a bit for each pair of rows), width (its rows),
        planes (what a bit is worth -> the words in which it is).
   Out: cell (the two places as one number), shared.
   Two words go in one HUGEINT, and counts add up as floats, which are exact here and need no overflow
   check. Together that is three times as fast. algorithms/pairs.sql gives the same from class sizes. #}
WITH doubled AS MATERIALIZED (
    SELECT place
    {% for words in planes.values() %}
        {% for two in words | batch(2) %}
        , {{ "CAST(w%d AS HUGEINT) << 64 | " % two[1] if two[1:] }}w{{ two[0] }} AS h{{ two[0] }}
        {% endfor %}
    {% endfor %}
    FROM {{ masks }}
)
SELECT
    x.place * {{ width }} + y.place AS cell,
{% for worth, words in planes.items() %}
    {{ "+ " if not loop.first }}{{ worth }}e0 * (
    {% for w in words[::2] %}
        {{ "+ " if not loop.first }}CAST(bit_count(x.h{{ w }} & y.h{{ w }}) AS FLOAT)
    {% endfor %}
    )
{% endfor %}
    AS shared
FROM doubled AS y CROSS JOIN (SELECT * FROM doubled WHERE place < {{ rows }}) AS x
