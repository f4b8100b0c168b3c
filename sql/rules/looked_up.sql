{# As first_match.sql or vote.sql, for more rules than an expression can hold. DuckDB only.
   In:  source, carried; columns (field, attribute, and the table of its values if it is not binned);
        members (for each, a table of its rules, the columns that it is joined on, and those that it lists).
   A rule has a row for each combination of codes of the joined columns, and a list of codes, or NULL for
   any, for the others. A value unseen in training has the code -1. #}
{% from "macros/values.sql" import bin, value %}
WITH raw AS MATERIALIZED (
    SELECT row_number() OVER () AS position
        {%- for sql in carried %}, {{ sql }} AS c{{ loop.index0 }}{% endfor %}
        {%- for field, _, _ in columns %}, {{ value(field) }} AS v{{ loop.index0 }}{% endfor %}

    FROM {{ source }}
), coded AS MATERIALIZED (
    SELECT position
    {% for field, attribute, values in columns %}
        {% set x = "v%d" % loop.index0 %}
        , CASE WHEN {{ x }} IS NULL THEN {{ attribute.levels if attribute.nulls else -1 }}
            ELSE COALESCE({{ values ~ ".code" if values else bin(x, attribute) | trim }}, -1) END AS k{{ loop.index0 }}
    {% endfor %}
    FROM raw
    {% for _, _, values in columns %}
    {{ "LEFT JOIN %s ON %s.value = v%d" % (values, values, loop.index0) if values }}
    {% endfor %}
), matches AS (
{% for rules, joined, listed in members %}
    SELECT position, rule, decision, weight FROM coded JOIN {{ rules }} AS rules ON TRUE
        {%- for k in joined %} AND rules.k{{ k }} = coded.k{{ k }}{% endfor %}
        {%- for k in listed %} AND (rules.k{{ k }} IS NULL OR list_contains(rules.k{{ k }}, coded.k{{ k }})){% endfor %}

    {{ "UNION ALL" if not loop.last }}
{% endfor %}
), answers AS (
{% if voting %}
    SELECT position, first(decision ORDER BY score DESC, decision) AS answer, max(score) / sum(score) AS share
    FROM (SELECT position, decision, sum(weight) AS score FROM matches GROUP BY position, decision)
    GROUP BY position
{% else %}
    SELECT position, min(rule) AS answer FROM matches GROUP BY position
{% endif %}
)
SELECT {% for _ in carried %}c{{ loop.index0 }}, {% endfor %}answers.* EXCLUDE (position)
FROM raw LEFT JOIN answers USING (position)
ORDER BY position
