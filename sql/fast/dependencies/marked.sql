{# The `coded` rows, with a flag for each NULL that is skipped. `marks` has each flag's position, its column, and NULL's code there. #}
SELECT *{% for position, column, code in marks %}, CASE WHEN c{{ column }} = {{ code }} THEN 1 ELSE 0 END AS c{{ position }}{% endfor +%}
FROM ({{ coded }}) AS unmarked
