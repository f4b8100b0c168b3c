{# A FROM clause: the rows of several lists, each row with the rule that takes it.
   In:  source, lists (see parts.sql; each also has the number of its `first` rule), carried (columns).
   Out: those columns, and taker. The number after that of a list's last rule is its default's. #}
{% from "learners/concise/parts.sql" import by_list, rows_of_lists %}
(
    SELECT {{ carried | join(", ") }},
        {% call(list) by_list(lists) %}
            {% if list.rules %}
            CASE
                {% for rule in list.rules %}
                WHEN {{ rule | join(" AND ") }} THEN {{ list.first + loop.index0 }}
                {% endfor %}
                ELSE {{ list.first + list.rules | length }}
            END
            {% else %}{{ list.first }}{% endif %}
        {% endcall %} AS taker
    FROM {{ rows_of_lists(source, lists) }} {{ dialect.unmerged }}
) AS taken
