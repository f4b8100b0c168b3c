{# The classes of a set that have more than one decision, in one scan.
   In:  source (packed rows), masks (word -> the set's bits), packing, weighted, decided (false if there is no decision).
   Out: x<word> for each mask, classes, n. One row has NULL keys, and sums up all other classes.
   It equals algorithms/classes.sql. #}
{% from "algorithms/parts/values.sql" import rows %}
{% set d, n = dialect.masked("w0", packing.decision.mask), rows(weighted and "n") %}
SELECT {% for word in masks %}CASE WHEN mixed THEN x{{ word }} END AS x{{ word }}, {% endfor %}count(*) AS classes, CAST(sum(n) AS {{ dialect.bigint }}) AS n
FROM (
    SELECT {% for word, mask in masks.items() %}{{ dialect.masked("w%d" % word, mask) }} AS x{{ word }}, {% endfor %}{{ n }} AS n,
        {{ "min(%s) < max(%s)" % (d, d) if decided else n ~ " > 1" }} AS mixed
    FROM {{ source }}
    GROUP BY {{ range(1, masks | length + 1) | join(", ") }}
) AS each_class
GROUP BY {{ range(1, masks | length + 1) | join(", ") }}
