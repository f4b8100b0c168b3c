{# The number of distinct values that each text column has in lower case. Out: one row.
   Each value is lowered once, not once for every row that holds it. #}
{% from "algorithms/parts/values.sql" import value %}
{% set queries = [] %}
{% for field in fields %}
    {% set _ = queries.append("SELECT count(DISTINCT %s) FROM (SELECT DISTINCT %s AS v FROM %s) AS each_value"
        % (dialect.exact_text(dialect.lower("v"), "text"), value(field), dialect.scanned_as or source)) %}
{% endfor %}
{{ dialect.naming_once(source) }}{{ dialect.side_by_side(queries) }}
