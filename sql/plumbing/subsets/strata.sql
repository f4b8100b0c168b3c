{# The number of each row's decision, in the order of the rows, to deal folds by. #}
{% from "algorithms/parts/questions.sql" import numbered %}
SELECT dense_rank() OVER (ORDER BY {{ numbered("d", decision) }})
FROM (SELECT row_number() OVER () AS position{% for term in decision %}, {{ term.sql }} AS d{{ loop.index }}{% endfor %} FROM {{ source }})
ORDER BY position
