{# Cells: the rows of each class and decision. Out: k1, k2, ..., d1, ..., n. #}
{% from "algorithms/parts/questions.sql" import cells, keyed %}
WITH {{ keyed(source, weight, keys, decision) }}, {{ cells(weight, keys, decision) }}
SELECT * FROM cells
