{# Chances: what the last attribute adds to the others, beside what chance gives. Out: see parts/measures.sql. #}
{% from "algorithms/parts/questions.sql" import cells, class, keyed, numbered %}
{% from "algorithms/parts/measures.sql" import chances %}
WITH {{ keyed(source, weight, keys, decision) }}, {{ cells(weight, keys, decision) }}, counts AS (
    SELECT
        {{ question }} AS question, k{{ keys | length }} AS v,
        {{ "dense_rank() OVER (ORDER BY %s)" % class(keys[:-1]) if keys[1:] else 0 }} AS base_class,
        dense_rank() OVER (ORDER BY {{ numbered("d", decision) }}) AS d, CAST(n AS {{ dialect.double }}) AS n
    FROM cells
),
{{ chances(["base_class"]) }}
