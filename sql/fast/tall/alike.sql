{# Alike: for each set, the pairs of rows that agree on it, whatever their decisions. See fast/tall/scans.sql.
   It equals algorithms/alike.sql. #}
{% from "fast/tall/scans.sql" import counted %}
{{ counted(plan, whole) }}
classes AS (
    SELECT question, CAST(sum(n) AS {{ exact }}) AS n
    FROM counted
    GROUP BY question, x0 - {{ dialect.masked("x0", whole.packing.decision.mask) }}{% for i in range(1, plan.keys) %}, x{{ i }}{% endfor %}

)
SELECT question, CAST({{ dialect.half("sum(n * (n - 1))") }} AS {{ exact }}) AS alike FROM classes GROUP BY question
