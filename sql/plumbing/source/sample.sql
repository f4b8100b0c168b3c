{# A random sample of the rows, the same for one seed and one stored order. In: source, rows, factors. #}
SELECT * FROM (
{{ dialect.with_draws(source, factors) }}
) AS drawn
ORDER BY rsql_draw, rsql_tie
LIMIT {{ rows }}
