{# The rows that meet a condition. The user's `condition` may end in a comment.
   Without AND TRUE, some parsers take WHERE (flag) for the table's alias and a column's name. #}
SELECT * FROM {{ source }} WHERE ({{ condition }}{{ "\n" if "--" in condition }}) AND TRUE
