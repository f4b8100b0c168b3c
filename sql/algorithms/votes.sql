{# Votes: for each class of `keys` and each decision in it, its rows and their share of the class. #}
{% from "algorithms/parts/questions.sql" import cells, class, in_order, keyed, shown %}
WITH {{ keyed(source, weight, keys, decision) }}, {{ cells(weight, keys, decision) }}
SELECT
{{ shown("k", keys) }}{{ shown("d", decision) }}    n AS votes,
    CAST(n AS {{ dialect.double }}) / sum(n) OVER (PARTITION BY {% for _ in keys %}cells.k{{ loop.index }}{{ ", " if not loop.last }}{% else %}k0{% endfor %}) AS confidence
FROM cells
ORDER BY cells.n DESC, {{ in_order("cells", [("k", keys), ("d", decision)]) }}
