{# Each row with the number and size of its class. With `conflicts_only`, just the classes whose
   rows differ in the decision. #}
{% from "algorithms/parts/questions.sql" import class, in_order, keyed, limited, numbered, rows_over, shown, shown_weight %}
WITH {{ keyed(source, weight, keys, decision, ids) }}, members AS (
    SELECT
        *,
        {{ rows_over(weight, class(keys)) }} AS class_rows
        {%- if conflicts_only %},
        {{ rows_over(weight, class(keys) ~ ", " ~ numbered("d", decision)) }} AS agreeing
        {%- endif %}

    FROM keyed
)
SELECT
    CAST(dense_rank() OVER (ORDER BY {{ in_order("members", [("k", keys)]) }}) AS {{ dialect.bigint }}) AS {{ ("conflict" if conflicts_only else "class") | ident }},
{{ shown("id", ids) }}{{ shown("k", keys) }}{{ shown("d", decision) }}    class_rows AS {{ "rows" | ident }}{{ shown_weight(weight) }}
FROM members
{% if conflicts_only %}
WHERE agreeing < class_rows
{% endif %}
ORDER BY {{ in_order("members", [("k", keys), ("d", decision), ("id", ids)]) }}{{ ", members.weight" if weight }}
{{ limited(limit) }}
