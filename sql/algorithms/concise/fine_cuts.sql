{# Where to cut numbers finely: at every value of a column with at most `bins`, and otherwise at its quantiles.
   In:  numbers (attribute, x, n), bins, exact (a type that holds the rows times the square of `bins`).
   Out: attribute, x, and its number of values. Its least and greatest are there.
   A very common value weighs no more than one bin, so that it leaves the other bins to the other values. #}
WITH counted AS (
    SELECT attribute, x, CAST(sum(n) AS {{ exact }}) AS n FROM {{ numbers }} GROUP BY attribute, x
), spread AS (
    SELECT attribute, count(*) AS distinct_values, min(x) AS low, max(x) AS high, CAST(sum(n) AS {{ exact }}) AS all_rows
    FROM counted GROUP BY attribute
), weighed AS (
    SELECT attribute, x, distinct_values, low, high, least(n * {{ bins }}, all_rows) AS n FROM counted JOIN spread USING (attribute)
), ranked AS (
    SELECT *, CAST(sum(n) OVER (PARTITION BY attribute ORDER BY x ROWS UNBOUNDED PRECEDING) AS {{ exact }}) AS up_to FROM weighed
)
SELECT attribute, x, distinct_values
FROM ranked JOIN (SELECT attribute, CAST(sum(n) AS {{ exact }}) AS total FROM weighed GROUP BY attribute) AS totals USING (attribute)
WHERE distinct_values <= {{ bins }} OR x IN (low, high) OR up_to * {{ bins }} % total < n * {{ bins }}
