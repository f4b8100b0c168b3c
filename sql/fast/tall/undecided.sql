{# The rows that are still undecided. The packed rows of `source` whose class has more than one decision.
   In:  masks (word -> the bits of the attributes that make the classes), decision (its mask in w0). #}
SELECT packed.*
FROM {{ source }} AS packed
SEMI JOIN (
    SELECT {% for word, mask in masks.items() %}w{{ word }} & {{ mask }} AS x{{ word }}, {% endfor %}1 AS found
    FROM {{ source }}
    GROUP BY ALL
    HAVING min(w0 & {{ decision }}) < max(w0 & {{ decision }})
) AS mixed ON {% for word, mask in masks.items() %}packed.w{{ word }} & {{ mask }} = x{{ word }} AND {% endfor %}found = 1
