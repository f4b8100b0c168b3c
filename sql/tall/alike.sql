{# Alike: for each set, the pairs of rows that agree on it, whatever their decisions. See macros/scans.sql. #}
{% from "macros/scans.sql" import counted %}
{% from "macros/measures.sql" import half %}
{{ counted(plan, whole) }}
classes AS (
    SELECT question, CAST(sum(n) AS {{ exact }}) AS n
    FROM counted
    GROUP BY question, x0 - (x0 & {{ whole.packing.decision.mask }}){% for i in range(1, plan.keys) %}, x{{ i }}{% endfor %}

)
SELECT question, CAST({{ half("sum(n * (n - 1))") }} AS {{ exact }}) AS alike FROM classes GROUP BY question
