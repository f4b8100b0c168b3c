{# Pairs: the pairs of rows with different decisions, and those of them that differ on `keys`.
   They are counted from class sizes, in a type that holds their squares. #}
{% from "algorithms/parts/questions.sql" import cells, keyed, pair_counts %}
WITH {{ keyed(source, weight, keys, decision) }}, {{ cells(weight, keys, decision) }}, {{ pair_counts(keys, decision) }}
SELECT pairs, discerned FROM pair_counts
