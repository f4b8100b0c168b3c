{# How a user's column becomes something that every engine groups alike. #}

{# The value: NaN is NULL, and text compares by code point whatever its collation. #}
{% macro value(field) -%}
    {% if field.kind in ("float", "real") or (field.kind == "decimal" and dialect.name == "postgres") -%}
        NULLIF({{ field.sql }}, {{ "'NaN'" if dialect.name != "spark" else "CAST('NaN' AS FLOAT)" }})
    {%- elif field.kind not in ("text", "other") -%}
        {{ field.sql }}
    {%- elif dialect.name == "spark" -%}
        CAST({{ field.sql }} AS STRING)
    {%- elif dialect.name == "sqlite" -%}
        {{ field.sql }} COLLATE BINARY
    {%- elif dialect.name == "duckdb" and field.kind == "text" -%}
        {{ field.sql }} COLLATE "C"
    {%- else -%}
        CAST({{ field.sql }} AS TEXT) COLLATE "C"
    {%- endif %}
{%- endmacro %}

{% macro all_known(fields) -%}
    {% for field in fields %}{{ field.sql if field.kind == "text" else value(field) }} IS NOT NULL{{ " AND " if not loop.last }}{% else %}TRUE{% endfor %}
{%- endmacro %}

{# A value as a double, to learn cuts from. Dates and times are seconds from 1970, or from midnight. #}
{% macro number(x, kind) -%}
    {% if kind not in ("date", "timestamp", "timestamptz", "time") -%}
        CAST({{ x }} AS {{ dialect.double }})
    {%- elif dialect.name != "spark" -%}
        CAST(extract(epoch FROM {{ x }}) AS {{ dialect.double }})
    {%- elif kind == "date" -%}
        unix_date({{ x }}) * 86400e0
    {%- elif kind == "timestamptz" -%}
        unix_micros({{ x }}) / 1e6
    {%- else -%}
        timestampdiff(MICROSECOND, {{ "TIME '00:00:00'" if kind == "time" else "TIMESTAMP_NTZ '1970-01-01'" }}, {{ x }}) / 1e6
    {%- endif %}
{%- endmacro %}

{# A value as it is compared with a cut, which was learnt as a double. #}
{% macro comparable(x, kind) -%}
    {{ number(x, kind) if kind in ("real", "decimal") else x }}
{%- endmacro %}

{# The number of the bin that the value x falls in, or NULL. #}
{% macro bin(x, attribute) -%}
    {% set bins = attribute.bins %}
    CASE
    {%- if bins %}
        {% for _ in bins.cuts %} WHEN {{ comparable(x, attribute.kind) }} {{ "<" if bins.is_open(loop.index0) else "<=" }} {{ bins.bound(loop.index0, attribute.kind) | literal }} THEN {{ loop.index0 }}{% endfor %}
    {% else %}
        {% for listed in attribute.top.values %} WHEN {{ x }} = {{ listed | literal }} THEN {{ loop.index0 }}{% endfor %}
    {% endif %} WHEN {{ x }} IS NOT NULL THEN {{ attribute.levels - 1 }} END
{%- endmacro %}

{# What rows are grouped by: the value, or its bin. #}
{% macro level(field, attribute) -%}
    {{ bin(value(field), attribute) | trim if attribute.binning else value(field) }}
{%- endmacro %}
