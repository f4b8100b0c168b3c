{# For each attribute of `numbers` (attribute, x): its values at the ranks ceil(j / bins * n), as an array. #}
{% if dialect.name == "spark" %}
{# Spark's own percentile gathers a column's values on one executor. #}
WITH ranked AS (
    SELECT
        attribute, x, count(*) AS n,
        sum(count(*)) OVER (PARTITION BY attribute ORDER BY x) AS up_to,
        sum(count(*)) OVER (PARTITION BY attribute) AS total
    FROM {{ numbers }}
    GROUP BY attribute, x
)
SELECT attribute, collect_list(x)
FROM ranked
WHERE (up_to * {{ bins }}) DIV total > ((up_to - n) * {{ bins }}) DIV total
GROUP BY attribute
{% else %}
{# Each share is a hair under j / bins, so that rounding cannot push an exact rank up by one. #}
SELECT attribute, percentile_disc(CAST(ARRAY[
    {%- for j in range(1, bins) %}{{ (j / bins * (1 - 1e-14)) | literal }}{{ ", " if not loop.last }}{% endfor -%}
] AS {{ dialect.double }}[])) WITHIN GROUP (ORDER BY x)
FROM {{ numbers }}
GROUP BY attribute
{% endif %}
