{# How often each answer is given.
   How many rows of `query` get each answer, for each combination of its first `carried` columns. #}
{% set columns %}{% for i in range(carried) %}c{{ i }}, {% endfor %}answer{% endset %}
SELECT {{ columns }}, count(*) AS n FROM ({{ query }}) AS answered GROUP BY {{ columns }}
