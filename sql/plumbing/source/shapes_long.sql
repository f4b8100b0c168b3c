{# Shapes, for cells that come one under another.
   In:  source (position of the column, cell).
   Out: position, and a bit for each shape seen there. #}
{% from "plumbing/source/cells.sql" import cleaned, shape %}
SELECT position, bit_or({{ shape("cell", shapes) }})
FROM (SELECT position, {{ cleaned("cell", space, nulls) }} AS cell FROM {{ source }})
GROUP BY position
