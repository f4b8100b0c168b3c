{# The names and types of the columns. #}
SELECT * FROM {{ source }} LIMIT 0
