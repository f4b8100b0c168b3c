{# The rows in the order of their values. #}
SELECT * FROM {{ source }} ORDER BY ALL
