{# How well some columns tell the rows apart. In: source (see distinct_rows.sql), xs.
   Out: the rows, counting every copy, and the combinations of the columns' values. #}
SELECT CAST(COALESCE(sum(n), 0) AS {{ dialect.bigint }}) AS all_rows, count(*) AS combinations
FROM (SELECT sum(n) AS n FROM {{ source }} GROUP BY {{ xs | join(", ") }}) AS each_combination
