{# The cut that discerns most pairs of rows that share a class and differ in the decision.
   In:  source (attribute, x, class, d, n), a row for each cell.
   Out: the attribute, and the value just under the cut; no row if no cut discerns anything.
   A cut with L of a class's T rows under it parts L (T - L) pairs, so passing n rows up to the r-th adds n (T - 2r + n).
   The same within each decision gives the pairs that need no parting. #}
WITH passed AS (
    SELECT
        attribute, x,
        n * (
            sum(n) OVER (PARTITION BY attribute, class) - 2 * sum(n) OVER (PARTITION BY attribute, class ORDER BY x, d ROWS UNBOUNDED PRECEDING)
            - sum(n) OVER (PARTITION BY attribute, class, d) + 2 * sum(n) OVER (PARTITION BY attribute, class, d ORDER BY x ROWS UNBOUNDED PRECEDING)
        ) AS change
    FROM (SELECT attribute, x, class, d, CAST(sum(n) AS BIGINT) AS n FROM {{ source }} GROUP BY ALL)
), cuts AS (
    SELECT attribute, x, sum(sum(change)) OVER (PARTITION BY attribute ORDER BY x) AS pairs
    FROM passed
    GROUP BY attribute, x
)
SELECT attribute, x FROM cuts WHERE pairs > 0 AND isfinite(x) ORDER BY pairs DESC, attribute, x LIMIT 1
