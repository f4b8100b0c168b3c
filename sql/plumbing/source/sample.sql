{# A random sample of the rows, the same for one seed and one stored order.
   In:  source, rows, factors, weight.
   With weights, copies arrive at random times, and rsql_arrival is that of a row's first. #}
SELECT *{{ ", -ln((rsql_draw + 1) / CAST(2147483648 AS %s)) / %s AS rsql_arrival" % (dialect.double, weight) if weight }} FROM (
{{ dialect.with_draws(source, factors) }}
) AS drawn
ORDER BY {{ "rsql_arrival" if weight else "rsql_draw" }}, rsql_tie
LIMIT {{ rows }}
