{# Differences: the columns that vary within each class of some others. What varies there, they do not determine.
   In:  source (coded rows), width, left, right, null_codes (of the columns whose NULL is skipped).
   Out: question, surplus (see parts.sql), a flag for each column that varies, and one for each of null_codes that has a NULL.
        A class in which nothing on the right varies has no flags. #}
{% from "algorithms/dependencies/parts.sql" import known, units %}
{% set flags = [] %}
{% for column in range(width) %}{% set _ = flags.append("min(c%d) < max(c%d)" % (column, column)) %}{% endfor %}
{% for column, code in null_codes.items() %}{% set _ = flags.append("max(c%d) = %d" % (column, code)) %}{% endfor %}
WITH classes AS (
    SELECT {{ units(by_copies) }} - 1 AS surplus{% for flag in flags %}, CASE WHEN {{ flag }} THEN 1 ELSE 0 END AS f{{ loop.index0 }}{% endfor +%}
    FROM (SELECT *, 0 AS k0 FROM {{ source }} WHERE {{ known(left, null_codes) }}) AS keyed
    GROUP BY k0{% for column in left %}, c{{ column }}{% endfor +%}
), judged AS (
    SELECT *, {% for column in right %}f{{ column }} + {% endfor %}0 AS refuted FROM classes
)
SELECT {{ question }} AS question, CAST(sum(surplus) AS {{ dialect.bigint }}) AS surplus{% for _ in flags %}, f{{ loop.index0 }} * refuted AS flag{{ loop.index0 }}{% endfor +%}
FROM judged
GROUP BY {% for _ in flags %}f{{ loop.index0 }} * refuted{{ ", " if not loop.last }}{% endfor %}
