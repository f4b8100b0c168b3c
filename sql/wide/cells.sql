{# Cells: the rows of each class and decision of each set in `rows` (base, key, d, row), and one of them. #}
SELECT base, min(row) AS example, count(*) AS n FROM {{ rows }} GROUP BY base, key, d ORDER BY base, example
