{# Number the classes. The number of each row's class, in the order of `rows` (row, key). #}
SELECT dense_rank() OVER (ORDER BY key) FROM {{ rows }} ORDER BY row
