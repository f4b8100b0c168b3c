{# Counting packed rows. A row is a few words w0, w1, ... of bit fields: the decision lowest in w0, then a
   field for each attribute. A set of attributes is a mask for each word, and the rows agree on the set
   when their masked words do. #}

{% macro tuples(rows) -%}
    {% for row in rows %}{{ "struct" if dialect.name == "spark" }}({{ row | join("L, " if dialect.name == "spark" else ", ") }}{{ "L" if dialect.name == "spark" }}){{ ", " if not loop.last }}{% endfor %}
{%- endmacro %}

{% macro names(prefix, count) -%}
    {% for i in range(count) %}{{ prefix }}{{ i }}{{ ", " if not loop.last }}{% endfor %}
{%- endmacro %}

{# Pair each row with every one of `rows`. Spark would run a job to broadcast a join. #}
{% macro with_each(rows, columns) -%}
    {% if dialect.name == "spark" -%}
        LATERAL VIEW inline(array({{ tuples(rows) }})) masks AS {{ columns }}
    {%- else -%}
        CROSS JOIN (VALUES {{ tuples(rows) }}) AS masks({{ columns }})
    {%- endif %}
{%- endmacro %}

{# Pair each row with the rows that `groups` (number -> rows) lists for its own `number`. #}
{% macro with_own(number, groups, columns) -%}
    {% if dialect.name == "spark" -%}
        LATERAL VIEW inline(element_at(map(
            {%- for own, rows in groups.items() %}{{ own }}L, array({{ tuples(rows) }}){{ ", " if not loop.last }}{% endfor -%}
        ), CAST({{ number }} AS BIGINT))) own AS {{ columns }}
    {%- else -%}
        JOIN (VALUES
            {%- for own, rows in groups.items() %}{% for row in rows %} ({{ own }}, {{ row | join(", ") }}){{ "," if not loop.last }}{% endfor %}{{ "," if not loop.last }}{% endfor -%}
        ) AS own({{ number }}, {{ columns }}) USING ({{ number }})
    {%- endif %}
{%- endmacro %}

{% macro moved_bits(value, mask, start, new_start) -%}
    shiftleft(shiftright({{ value }}, {{ start }}) & {{ mask }}, {{ new_start }})
{%- endmacro %}

{# The same as `by_masks`, below, for Spark. Its hash table looks at a key's low bits only, so masked words
   would all collide. Here a key has the masked bits side by side (`width` at most), then which mask it is. #}
{% macro by_dense_keys(scan, number, runs_of_masks, width) %}
    {% set which = "shiftright(dense, %d)" % width %}
    SELECT CASE {{ which }}{% for mask in scan.masks %} WHEN {{ loop.index0 }} THEN {{ mask[0] }}L{% endfor %} END AS {{ number }},
    {% for word in scan.words %}
        CASE {{ which }}
        {% for runs in runs_of_masks %}
            WHEN {{ loop.index0 }} THEN {% for run in runs if run.word == word %}{{ moved_bits("dense", run.mask, run.dense_start, run.start) }} | {% endfor %}0L
        {% endfor %}
        END AS x{{ loop.index0 }},
    {% endfor %}
        n
    FROM (
        SELECT dense, {{ "sum(n)" if scan.packed.weighted else "count(*)" }} AS n
        FROM {{ scan.source }} LATERAL VIEW explode(array(
        {% for runs in runs_of_masks %}
            {% for run in runs %}{{ moved_bits("w" ~ run.word, run.mask, run.start, run.dense_start) }} | {% endfor %}{{ loop.index0 * 2 ** width }}L{{ "," if not loop.last }}
        {% endfor %}
        )) keys AS dense
        GROUP BY dense
    ) AS by_key
{% endmacro %}

{# Rows grouped by masked words. Out: the mask's number, `keys` columns x0, x1, ..., and n. #}
{% macro by_masks(scan, number, keys) %}
    {% set alone = scan.masks | length == 1 %}
    {% set masked %}
        {%- for word in scan.words %}w{{ word }} & {{ scan.masks[0][loop.index] if alone else "m%d" % loop.index0 }}{{ ", " if not loop.last }}{% endfor -%}
    {% endset %}
    SELECT {{ scan.masks[0][0] ~ " AS " if alone }}{{ number }}
        {%- for word in scan.words %}, w{{ word }} & {{ scan.masks[0][loop.index] if alone else "m%d" % loop.index0 }} AS x{{ loop.index0 }}{% endfor %}
        {%- for i in range(scan.words | length, keys) %}, 0 AS x{{ i }}{% endfor %}, {{ "CAST(sum(n) AS BIGINT)" if scan.packed.weighted else "count(*)" }} AS n
    FROM {{ scan.source }}{{ "" if alone else " " ~ with_each(scan.masks, number ~ ", " ~ names("m", scan.words | length)) }}
    GROUP BY {{ "" if alone else number ~ ", " }}{{ masked }}
{% endmacro %}

{% macro grouped(scan, number, keys) -%}
    {% set dense = dialect.name == "spark" and scan.dense_keys() -%}
    {{ by_dense_keys(scan, number, *dense) if dense else by_masks(scan, number, keys) }}
{%- endmacro %}

{# The start of a statement: the CTE counted (question, x0, x1, ..., n), a row for each cell of each set.
   `plan` says which sets are counted by a scan of their own, and which are summed from a shared cube. #}
{% macro counted(plan, whole) %}
WITH
{% if whole.query and (plan.direct + plan.shared) | selectattr("source", "eq", whole.name) | list %}
{{ whole.name }} AS {{ "MATERIALIZED " if dialect.name != "spark" }}(
{{ whole.query }}
),
{% endif %}
{% if plan.shared %}
cubes AS (
{% for scan in plan.shared %}
{{ grouped(scan, "cube_number", plan.keys) }}{{ "    UNION ALL\n" if not loop.last -}}
{% endfor %}
),
{% endif %}
counted AS (
{% for scan in plan.direct %}
{{ grouped(scan, "question", plan.keys) }}{{ "    UNION ALL\n" if plan.shared or not loop.last -}}
{% endfor %}
{% if plan.shared %}
    SELECT question{% for i in range(plan.keys) %}, x{{ i }} & m{{ i }} AS x{{ i }}{% endfor %}, CAST(sum(n) AS BIGINT) AS n
    FROM cubes {{ with_own("cube_number", dict(zip(range(plan.sets_of_cubes | length), plan.sets_of_cubes)), "question, " ~ names("m", plan.keys)) }}
    GROUP BY question{% for i in range(plan.keys) %}, cubes.x{{ i }} & m{{ i }}{% endfor %}

{% endif %}
),
{%- endmacro %}
