{# The range of each numeric column.
   In:  numbers (attribute, x), weight. Out: attribute, its least and greatest value and, if `deviation` is
   asked for, its mean and sample standard deviation. #}
{% if deviation and weight %}
SELECT attribute, min(x) AS low, max(x) AS high, min(mean), sqrt(sum(n * (x - mean) * (x - mean)) / NULLIF(sum(n) - 1, 0))
FROM (
    SELECT attribute, x, n, sum(n * x) OVER (PARTITION BY attribute) / sum(n) OVER (PARTITION BY attribute) AS mean
    FROM {{ numbers }}
) AS centred
{% else %}
SELECT
    attribute, min(x) AS low, max(x) AS high,
    {{ "avg(x)" if deviation else 0 }} AS mean, {{ "stddev_samp(x)" if deviation else 0 }} AS deviation
FROM {{ numbers }}
{% endif %}
GROUP BY attribute
