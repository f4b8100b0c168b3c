{# Alike: the pairs of rows that agree on the attributes, whatever their decisions. #}
{% from "algorithms/parts/questions.sql" import cells, keyed %}
WITH {{ keyed(source, weight, keys) }}, {{ cells(weight, keys, []) }}
SELECT {{ question }} AS question, CAST({{ dialect.half("sum(CAST(n AS %s) * (n - 1))" % exact) }} AS {{ exact }}) AS alike FROM cells
