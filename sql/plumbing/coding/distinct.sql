{# The number of distinct values, NULL aside, of each column. Out: one row. #}
{% from "algorithms/parts/values.sql" import value %}
{% set xs = [] %}{% for field in fields %}{% set _ = xs.append(value(field)) %}{% endfor %}
{{ dialect.distinct_counts_of_few(xs, source) if is_small else dialect.distinct_counts(xs, source) }}
