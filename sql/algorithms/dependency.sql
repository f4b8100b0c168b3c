{# Dependency: the rows that `keys` decide, as a share of all rows (gamma) and of those that
   `everything` decides (k), with the pair counts. #}
{% from "algorithms/parts/questions.sql" import cells, class, keyed, numbered, pair_counts, rows_where %}
WITH {{ keyed(source, weight, keys, decision) }}, {{ cells(weight, keys, decision) }}, {{ pair_counts(keys, decision) }}, decided AS (
    SELECT CAST(sum(n) AS {{ dialect.bigint }}) AS all_rows, {{ rows_where("decisions = 1") }} AS positive FROM classes
), {{ keyed(source, weight, everything, decision, name="fully_keyed") }}, decidable AS (
    SELECT {{ rows_where("decisions = 1") }} AS at_best
    FROM (
        SELECT count(*) AS decisions, sum(n) AS n
        FROM (
            SELECT {{ class(everything) }}, {{ "sum(weight)" if weight else "count(*)" }} AS n FROM fully_keyed GROUP BY {{ class(everything) }}, {{ numbered("d", decision) }}
        ) AS full_cells
        GROUP BY {{ class(everything) }}
    ) AS full_classes
)
SELECT
    all_rows AS {{ "rows" | ident }},
    positive,
    CAST(positive AS {{ dialect.double }}) / all_rows AS gamma,
    COALESCE(CAST(positive AS {{ dialect.double }}) / NULLIF(at_best, 0), 1) AS k,
    pairs,
    discerned
FROM decided CROSS JOIN decidable CROSS JOIN pair_counts
