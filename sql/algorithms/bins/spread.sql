{# The range of each numeric column.
   In:  numbers (attribute, x), weight. Out: attribute, its least and greatest value and, if `deviation` is
   asked for, its mean and sample standard deviation. #}
{# Larger values would overflow when squared, and are refused afterwards. #}
{% set x = "least(greatest(x, -1e140), 1e140)" %}
{% if deviation and weight %}
SELECT attribute, min(x) AS low, max(x) AS high, min(mean), sqrt(sum(n * power({{ x }} - mean, 2)) / NULLIF(sum(n) - 1, 0))
FROM (
    SELECT attribute, x, n, sum(n * {{ x }}) OVER (PARTITION BY attribute) / sum(n) OVER (PARTITION BY attribute) AS mean
    FROM {{ numbers }}
) AS centred
{% else %}
SELECT
    attribute, min(x) AS low, max(x) AS high,
    {{ "avg(%s)" % x if deviation else 0 }} AS mean, {{ "stddev_samp(%s)" % x if deviation else 0 }} AS deviation
FROM {{ numbers }}
{% endif %}
GROUP BY attribute
