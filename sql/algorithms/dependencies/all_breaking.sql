{# The rows that break any of several dependencies: a row once for each that it breaks. #}
{% for query in queries %}
SELECT * FROM (
{{ query }}
) AS check{{ loop.index }}{{ "\nUNION ALL" if not loop.last }}
{% endfor %}
