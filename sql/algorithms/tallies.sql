{# Tallies: what a set of attributes leaves undecided, by each measure.
   In:  source, keys, decision, measures, exact, and the number of the `question`. Out: see parts/measures.sql. #}
{% from "algorithms/parts/questions.sql" import cells, class, keyed %}
{% from "algorithms/parts/measures.sql" import tallies %}
WITH {{ keyed(source, weight, keys, decision) }}, {{ cells(weight, keys, decision, "%d AS question, " % question) }}, {{ tallies([class(keys)], measures, exact) }}
