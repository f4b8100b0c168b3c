{# Alike: for each set, the pairs of rows that agree on it, whatever their decisions.
   It equals algorithms/alike.sql. #}
SELECT base AS question, CAST(sum(n * (n - 1)) AS BIGINT) // 2 AS alike
FROM (SELECT base, count(*) AS n FROM {{ rows }} GROUP BY base, key)
GROUP BY base
