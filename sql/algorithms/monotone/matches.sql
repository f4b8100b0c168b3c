{# For each of the `rules`: the rows that it matches, those of them outside the union, and the wanted ones that it alone
   matches. See parts.sql. #}
{% from "algorithms/monotone/parts.sql" import meets %}
{% set numbers = [] %}
{% for rule in rules %}{% set _ = numbers.append("CASE WHEN %s THEN %d END" % (meets(rule), loop.index0)) %}{% endfor %}
WITH matched AS (
    SELECT cell, n, outside, wanted, rule, count(*) OVER (PARTITION BY cell) AS rules
    FROM ({{ dialect.each_of(numbers, "rule", "row_number() OVER () AS cell, n, outside, wanted", source) }}) AS each_rule
    WHERE rule IS NOT NULL
)
SELECT CAST(sum(n) AS BIGINT) AS n, CAST(sum(outside) AS BIGINT) AS outside, CAST(sum(CASE WHEN rules = 1 THEN wanted ELSE 0 END) AS BIGINT) AS alone
FROM matched
GROUP BY rule
ORDER BY rule
