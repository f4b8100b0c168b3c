{# A relation: the rows of `source` that meet the user's `condition`, which may end in a comment. #}
(SELECT * FROM {{ source }} WHERE ({{ condition }}{{ "\n" if "--" in condition }})) AS filtered
