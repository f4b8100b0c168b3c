{# The range of each numeric column. For each attribute of `numbers` (attribute, x): its least and greatest value and,
   if `deviation` is asked for, its mean and sample standard deviation. #}
SELECT
    attribute, min(x) AS low, max(x) AS high,
    {{ "avg(x)" if deviation else 0 }} AS mean, {{ "stddev_samp(x)" if deviation else 0 }} AS deviation
FROM {{ numbers }}
GROUP BY attribute
