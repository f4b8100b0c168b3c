{# Core: each of `keys` without which more pairs of rows with different decisions look alike.
   In a table macro the one key is the list of a row's names and values. #}
{% from "algorithms/parts/questions.sql" import cells, class, keyed, numbered, squared %}
{% set d = numbered("d", decision) %}
WITH {{ keyed(source, weight, keys, decision) }}, {{ cells(weight, keys, decision) }}, blinded AS (
    -- Each cell once as it is (place 0), and once without each attribute.
{% if keys[0].name %}
    SELECT 0 AS place, '' AS attribute, {{ class(keys) }}, {{ d }}, n FROM cells
    {% for left_out in keys %}
    UNION ALL SELECT {{ loop.index }}, {{ left_out.name | literal }}, {% for key in keys %}{{ "NULL" if key is sameas left_out else "k%d" % loop.index }}, {% endfor %}{{ d }}, n FROM cells
    {% endfor %}
{% else %}
    SELECT place, k1[place][1] AS attribute, list_filter(k1, lambda v, i: i <> place) AS k1, {{ d }}, n
    FROM cells, range(len(attributes) + 1) AS places(place)
{% endif %}
), merged AS (
    SELECT place, attribute, {{ class(keys) }}, sum(n) AS n FROM blinded GROUP BY place, attribute, {{ class(keys) }}, {{ d }}
), alike AS (
    SELECT place, attribute, sum(ordered_pairs) AS ordered_pairs
    FROM (
        SELECT place, attribute, {{ squared("sum(n)") }} - sum({{ squared("n") }}) AS ordered_pairs
        FROM merged
        GROUP BY place, attribute, {{ class(keys) }}
    ) AS classes
    GROUP BY place, attribute
)
SELECT attribute AS core
FROM alike
WHERE ordered_pairs > (SELECT ordered_pairs FROM alike WHERE place = 0)
ORDER BY place
