{# The rows of each value and decision of each attribute, from rows (question: the attribute, v, d).
   It equals algorithms/cells.sql for each attribute alone. #}
SELECT question, v, d, count(*) AS n FROM {{ rows }} GROUP BY question, v, d
