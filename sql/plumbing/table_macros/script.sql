{# The questions as table macros. `bodies` maps each to its query. #}
-- Rough sets in {{ dialect.title }}. For example: FROM rs_dependency('visits', ['age', 'smoker'], 'outcome');
-- NULL is one more value, NaN is NULL, and rows with no decision are left out.
{% for question, body in bodies.items() %}

CREATE OR REPLACE MACRO rs_{{ question }}(source, attributes, decision
    {{- {"approximate": ", value", "dependency": ", excluding := []"}.get(question, "") }}) AS TABLE
{{ body }};
{% endfor %}
