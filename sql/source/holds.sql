{# For each row of `source`, in order, whether the user's `condition` is true. #}
SELECT COALESCE(CAST(({{ condition }}
) AS BOOLEAN), FALSE) FROM {{ source }}
