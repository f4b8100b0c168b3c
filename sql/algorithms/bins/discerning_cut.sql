{# The cut that discerns most pairs of rows that share a class and differ in the decision.
   In:  source (attribute, x, class, d), a row for each cell.
   Out: the attribute, and the value just under the cut; no row if no cut discerns anything.
   A cut with L of a class's T rows under it parts L (T - L) pairs, so passing the r-th row adds T - 2r + 1.
   The same within each decision gives the pairs that need no parting. #}
WITH passed AS (
    SELECT
        attribute, x,
        count(*) OVER (PARTITION BY attribute, class) - 2 * row_number() OVER (PARTITION BY attribute, class ORDER BY x)
        - count(*) OVER (PARTITION BY attribute, class, d) + 2 * row_number() OVER (PARTITION BY attribute, class, d ORDER BY x) AS change
    FROM {{ source }}
), cuts AS (
    SELECT attribute, x, sum(sum(change)) OVER (PARTITION BY attribute ORDER BY x) AS pairs
    FROM passed
    GROUP BY attribute, x
)
SELECT attribute, x FROM cuts WHERE pairs > 0 AND isfinite(x) ORDER BY pairs DESC, attribute, x LIMIT 1
