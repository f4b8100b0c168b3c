{# The pairs of rows that each attribute discerns.
   For each owner in `source` (owner, word, worth), in order: the bits set in its words, each times its worth. #}
SELECT CAST(sum(bit_count(word) * worth) AS DOUBLE) FROM {{ source }} GROUP BY owner ORDER BY owner
