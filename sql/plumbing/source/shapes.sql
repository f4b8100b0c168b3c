{# Shapes: what kinds of cell each text column holds.
   In:  source (columns t0, t1, ...), positions, rows (look at this many, or at all).
   Out: one row, with a bit for each shape seen in each column. #}
{% from "plumbing/source/cells.sql" import cleaned, shape %}
SELECT
{% for i in positions %}
    bit_or({{ shape("t%d" % i, shapes) }}){{ "," if not loop.last }}
{% endfor %}
FROM (
    SELECT
    {% for i in positions %}
        {{ cleaned("t%d" % i, space, nulls) }} AS t{{ i }}{{ "," if not loop.last }}
    {% endfor %}
    FROM {{ source }}
    {% if rows %}LIMIT {{ rows }}{% endif %}
)
