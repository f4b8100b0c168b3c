{# Undiscerned: some pairs of rows that some set should tell apart and does not.
   In:  rows (base, key, d, row, and whole: the row's class on all attributes), criterion (NULL without conflicts).
   It equals algorithms/undiscerned.sql. #}
{% from "algorithms/parts/measures.sql" import label %}
WITH labelled AS (
    SELECT base, key, min(row) AS row, {{ label("d", criterion or "dependency", "base, whole") }} AS label
    FROM {{ rows }}
    GROUP BY base, key, whole
)
SELECT DISTINCT x.row AS one, y.row AS other
FROM labelled AS x JOIN labelled AS y ON x.base = y.base AND x.key = y.key AND x.label < y.label
ORDER BY hash(one, other), one, other
LIMIT {{ most }}
