{# Each row's first matching rule.
   For each row of `source`: the `carried` expressions as c0, c1, ..., and `answer`, the number of its rule. #}
SELECT {% for sql in carried %}{{ sql }} AS c{{ loop.index0 }}, {% endfor %}CAST({{ rule }} AS {{ dialect.integer }}) AS answer
FROM {{ source }}
