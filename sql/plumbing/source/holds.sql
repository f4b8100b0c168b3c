{# Which rows meet a condition. For each row of `source`, in order, whether the user's `condition` is true. #}
SELECT COALESCE(CAST(({{ condition }}
) AS BOOLEAN), FALSE)
FROM (SELECT *, row_number() OVER () AS rsql_position FROM {{ source }})
ORDER BY rsql_position
