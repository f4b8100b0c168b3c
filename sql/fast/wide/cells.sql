{# Cells: the rows of each class and decision of each set, and one of them. In: rows (base, key, d, row).
   It equals algorithms/cells.sql. #}
{% from "algorithms/parts/values.sql" import rows as count_rows %}
SELECT base, min(row) AS example, {{ count_rows(weight) }} AS n FROM {{ rows }} GROUP BY base, key, d ORDER BY base, example
