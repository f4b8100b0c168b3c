{# The rows that meet a condition. The user's `condition` may end in a comment. #}
SELECT * FROM {{ source }} WHERE ({{ condition }}{{ "\n" if "--" in condition }})
