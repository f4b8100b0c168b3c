{# Shapes: what kinds of cell each text column holds.
   The cells come one under another, since the patterns would take long to plan for each column.
   In:  source (position of the column, cell).
   Out: position, and a bit for each shape seen there. #}
{% from "plumbing/source/cells.sql" import cleaned, shape %}
SELECT position, bit_or({{ shape("cell", shapes) }})
FROM (SELECT position, {{ cleaned("cell", space, nulls) }} AS cell FROM {{ source }})
GROUP BY position
