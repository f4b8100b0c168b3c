{# Tallies of base + candidate, with rows as bits.
   In:  rows (base, key, d, and the row's own bit among the words w0, w1, ...),
        values (base, question, and the rows that have one value of the candidate, as the same words),
        decisions (the words that hold each decision's rows), measures,
        one_base (then no join is needed, which is quicker).
   Out: a row for each question whose base has a mixed class.
   It equals algorithms/tallies.sql. #}
{% from "algorithms/parts/measures.sql" import each_measure, of_columns %}
{% set counts = range(decisions | length) | map("string") | list %}
WITH mixed AS (
    SELECT base{% for words in decisions %}{% for w in words %}, bit_or(w{{ w }}) AS c{{ w }}{% endfor %}{% endfor %}

    FROM {{ rows }}
    GROUP BY base, key
    HAVING min(d) < max(d)
), cells AS (
    SELECT question
    {%- for words in decisions %},
        {% for w in words %}CAST(bit_count(w{{ w }} & c{{ w }}) AS INTEGER){{ " + " if not loop.last }}{% endfor %} AS n{{ loop.index0 }}
    {%- endfor %}

    FROM {{ values }} {{ "CROSS JOIN mixed" if one_base else "JOIN mixed USING (base)" }}
), classes AS (
    SELECT
        question, n{{ counts | join(" + n") }} AS n,
        {% for i in counts %}n{{ i }} * n{{ i }}{{ " + " if not loop.last }}{% endfor %} AS squares
        {{- of_columns(measures, ("n" ~ counts | join(",n")).split(",")) }}

    FROM cells
)
SELECT
    question,
{{ each_measure(measures, "BIGINT") -}}
FROM classes
WHERE n * n > squares
GROUP BY question
