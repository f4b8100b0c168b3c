{# Quantiles: each attribute's values at the ranks ceil(j / bins * n).
   In:  numbers (attribute, x), bins, weight. Out: attribute, x. The greatest value may be among them. #}
{% from "algorithms/parts/values.sql" import rows %}
{% if not weight and dialect.percentiles(numbers, bins) %}
{{ dialect.percentiles(numbers, bins) }}
{% else %}
WITH ranked AS (
    SELECT
        attribute, x, CAST({{ rows(weight) }} AS DECIMAL(24, 0)) AS n,
        CAST(sum({{ rows(weight) }}) OVER (PARTITION BY attribute ORDER BY x) AS DECIMAL(24, 0)) AS up_to,
        CAST(sum({{ rows(weight) }}) OVER (PARTITION BY attribute) AS DECIMAL(24, 0)) AS total
    FROM {{ numbers }}
    GROUP BY attribute, x
)
-- A multiple of total / bins lies among the ranks of the value's n rows.
SELECT attribute, x FROM ranked WHERE up_to * {{ bins }} % total < n * {{ bins }}
{% endif %}
