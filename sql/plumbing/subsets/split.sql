{# Split each row's copies at random between one part and the others.
   In:  source (as distinct_rows.sql gives it), columns (how many), steps (each a share, whether the part lies
        in it, and the factors to draw it by). Out: v0, v1, ..., the part's copies n, and `others`. #}
{% from "fast/tall/scans.sql" import names %}
{% from "plumbing/subsets/draws.sql" import binomial %}
SELECT {{ names("v", columns) }}, n, copies - n AS others
{% for share, inside, factors in steps | reverse %}
FROM (
    SELECT {{ names("v", columns) }}, hash, copies, CAST({{ "n - " if not inside }}{{ binomial("n", share, "hash", factors) }} AS {{ dialect.bigint }}) AS n
{% endfor %}
FROM (SELECT *, n AS copies FROM {{ source }}) AS step0
{% for _ in steps %}
{{ dialect.unmerged }}) AS step{{ loop.index }}
{% endfor %}
