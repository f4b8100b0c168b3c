{# Undiscerned: some pairs of rows that a set should tell apart and does not.
   In:  source; keys (all attributes); chosen (the set, as places among them); decision; criterion; most.
   Out: for each pair, whether each attribute differs. #}
{% from "algorithms/parts/questions.sql" import class, keyed %}
{% from "algorithms/parts/measures.sql" import label %}
WITH {{ keyed(source, weight, keys, decision) }}, labelled AS (
    SELECT {{ class(keys) }}, {{ label("d1", criterion or "dependency", class(keys)) if decision else "row_number() OVER (ORDER BY %s)" % class(keys) }} AS label
    FROM keyed
    GROUP BY {{ class(keys) }}
), neighbours AS (
    SELECT label <> lag(label) OVER class AS must_differ{% for _ in keys %}, k{{ loop.index }} <> lag(k{{ loop.index }}) OVER class AS differs{{ loop.index }}{% endfor %}

    FROM labelled
    WINDOW class AS ({% for place in chosen %}{{ "PARTITION BY" if loop.first else "," }} k{{ place + 1 }}{% endfor %} ORDER BY {{ class(keys) }})
)
SELECT DISTINCT {% for _ in keys %}differs{{ loop.index }}{{ ", " if not loop.last }}{% endfor %} FROM neighbours WHERE must_differ
ORDER BY {{ range(1, keys | length + 1) | join(", ") }}
LIMIT {{ most }}
