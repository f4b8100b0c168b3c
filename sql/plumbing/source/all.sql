{# The table's rows, under a short name. #}
SELECT * FROM {{ source }}
