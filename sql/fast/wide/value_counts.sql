{# The rows of each value and decision of each attribute, from rows (question: the attribute, v, d).
   It equals algorithms/cells.sql for each attribute alone. #}
{% from "algorithms/parts/values.sql" import rows as count_rows %}
SELECT question, v, d, {{ count_rows(weight) }} AS n FROM {{ rows }} GROUP BY question, v, d
