{# The rows of `source`, each of `names` in the one type that `types` gives it. #}
SELECT
{% for name, type in zip(names, types) %}
    {% set column = name | ident %}
    {{ [column, "CAST(%s AS REAL)" % column, "CASE typeof(%s) WHEN 'blob' THEN hex(%s) ELSE CAST(%s AS TEXT) END" % (column, column, column)][type] }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ source }}
