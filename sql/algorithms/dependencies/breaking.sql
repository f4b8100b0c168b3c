{# The rows that break a dependency, so none where it holds. See parts/exceptions.sql.
   In:  keys (its left side), decision (its right), ids (the columns to show), label (its text, if there are several). #}
{% from "algorithms/parts/exceptions.sql" import ranked %}
{% from "algorithms/parts/questions.sql" import shown %}
{{ ranked(source, weight, keys, decision, ids, skip_null) }}
SELECT
{{ shown("id", ids) }}{{ "    %s AS %s" % (label | literal, last | ident) if label else shown("e", winner).rstrip(",\n") }}
FROM ranked
WHERE place > 1
