{# Each row's class under each base, named by its first row.
   In:  rows (base, key, d, row); mixed_only leaves out the classes with one decision. #}
SELECT base, row, class
FROM {{ rows }}
JOIN (
    SELECT base, key, min(row) AS class FROM {{ rows }} GROUP BY base, key
    {% if mixed_only %}HAVING min(d) < max(d){% endif %}

) USING (base, key)
ORDER BY base, row
