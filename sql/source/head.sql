{# The first `rows` rows of `source`. With none, it gives the names and types of the columns. #}
SELECT * FROM {{ source }} LIMIT {{ rows }}
