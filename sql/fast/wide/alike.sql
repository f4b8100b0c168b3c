{# Alike: for each set, the pairs of rows that agree on it, whatever their decisions.
   It equals algorithms/alike.sql. #}
{% from "algorithms/parts/values.sql" import rows as count_rows %}
SELECT base AS question, CAST({{ dialect.half("sum(CAST(n AS %s) * (n - 1))" % exact) }} AS {{ exact }}) AS alike
FROM (SELECT base, {{ count_rows(weight) }} AS n FROM {{ rows }} GROUP BY base, key)
GROUP BY base
