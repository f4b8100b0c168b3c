{# Every row of `source`. #}
SELECT * FROM {{ source }}
