{# The first `rows` packed rows in the order of one column, at `place`. Its classes stay whole, unlike in a random sample. #}
SELECT * FROM {{ source }} ORDER BY {{ dialect.masked("w%d" % place.word, place.mask) }} LIMIT {{ rows }}
