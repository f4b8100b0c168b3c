{# What the rows of each value would gain in each rule, which prices adding or replacing a condition within the list.
   In:  source, cells, rules, fits (see parts.sql).
   Out: place (the state of overlaps.sql and the cell, as the digits of one number), gain, n.
   Rows that an earlier rule takes do not count. #}
{% from "algorithms/concise/parts.sql" import at_most_one, gain, placed %}
{% set states = [] %}
{% for rule in rules %}
    {% set m = "m%d" % loop.index0 %}
    {% set _ = states.append("CASE WHEN taker >= %d AND %s THEN %s * %d + %d END" % (loop.index0, at_most_one(m, rule), m, rules | length, loop.index0)) %}
{% endfor %}
{{ placed(source, rules, cells) }}, priced AS (
    SELECT CAST(state AS BIGINT) * {{ all_cells }} AS start, {{ cells | join(", ") }}, n, {{ gain("state %% %d" % rules | length, fits) }} AS gain
    FROM (SELECT taker, heir, d, n, {{ cells | join(", ") }}, {{ dialect.each_of(states) }} AS state FROM placed) AS each_rule
    WHERE state IS NOT NULL {{ dialect.unmerged }}
)
SELECT start + cell AS place, CAST(sum(gain) AS BIGINT) AS gain, CAST(sum(n) AS BIGINT) AS n
FROM (SELECT start, gain, n, {{ dialect.each_of(cells) }} AS cell FROM priced) AS each_cell
GROUP BY 1
