{# The values of each column that has few.
   Out: one row, with an array for each field: up to `most` values, among the first `rows` rows or among all. #}
{% from "algorithms/parts/values.sql" import value %}
{% set xs = [] %}{% for field in fields %}{% set _ = xs.append(value(field)) %}{% endfor %}
{% set listing = dialect.distinct_values_of_few if rows or is_small else dialect.distinct_values %}
{{ listing(xs, "(SELECT * FROM %s LIMIT %d) AS head" % (source, rows) if rows else source, most) }}
