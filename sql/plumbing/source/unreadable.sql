{# Cells that a type cannot read.
   For each of `conversions`, a cell of `column` that it cannot read, or NULL if it reads them all. #}
{% from "plumbing/source/cells.sql" import cleaned, converted %}
SELECT
{% for conversion in conversions %}
    min(cell) FILTER ({{ converted("cell", conversion) }} IS NULL){{ "," if not loop.last }}
{% endfor %}
FROM (SELECT DISTINCT {{ cleaned(column, space, nulls) }} AS cell FROM {{ source }})
