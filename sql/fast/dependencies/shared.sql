{# The rows that share their class with another. No superset of the class's columns can fail on the rest.
   In:  source (packed rows), masks (word -> the bits of those columns). #}
{% from "algorithms/dependencies/parts.sql" import units %}
SELECT packed.*
FROM {{ source }} AS packed
SEMI JOIN (
    SELECT {% for word, mask in masks.items() %}w{{ word }} & {{ mask }} AS x{{ word }}{{ ", " if not loop.last }}{% endfor +%}
    FROM {{ source }}
    GROUP BY ALL
    HAVING {{ units(by_copies) }} > 1
) AS shared ON {% for word, mask in masks.items() %}packed.w{{ word }} & {{ mask }} = x{{ word }}{{ " AND " if not loop.last }}{% endfor %}
