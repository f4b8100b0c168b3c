{# Text cells from a file. #}

{# The cell without the `space` around it; NULL when it is empty or one of `nulls`. #}
{% macro cleaned(cell, space, nulls) -%}
    {% for _ in nulls %}NULLIF({% endfor -%}
    NULLIF(CASE WHEN {{ cell }} < '!' OR {{ cell }} >= chr(160)
        {%- for character in space %} OR suffix({{ cell }}, chr({{ character | code_point }})){% endfor %} THEN trim({{ cell }}, {{ space | literal }}) ELSE {{ cell }} END, '')
    {%- for marker in nulls %}, {{ marker | literal }}){% endfor %}
{%- endmacro %}

{# One bit, for the first of the patterns in `shapes` that the cell matches, or the next bit for text. #}
{% macro shape(cell, shapes) -%}
    CASE WHEN {{ cell }} IS NULL THEN 0
    WHEN strlen({{ cell }}) = 1 AND {{ cell }} BETWEEN '0' AND '9' THEN 1
    {% for pattern in shapes.values() %}
    WHEN regexp_full_match({{ cell }}, {{ pattern | literal }}) THEN {{ 2 ** loop.index0 }}
    {% endfor %}
    ELSE {{ 2 ** shapes | length }} END
{%- endmacro %}

{# The cell as a value, or NULL if it is not one. #}
{% macro converted(cell, conversion) -%}
    {% set type = {"integer": "BIGINT", "float": "DOUBLE", "real": "FLOAT"}.get(conversion.kind, conversion.kind | upper) %}
    {% if conversion.kind == "text" -%}
        {{ cell }}
    {%- elif conversion.date_format -%}
        CAST(CASE WHEN year(try_strptime({{ cell }}, {{ conversion.date_format | literal }})) >= 1000
            THEN try_strptime({{ cell }}, {{ conversion.date_format | literal }}) END AS {{ type }})
    {%- elif conversion.kind not in ("float", "real") -%}
        TRY_CAST({{ cell }} AS {{ type }})
    {%- elif conversion.decimal == "," -%}
        COALESCE(
            TRY_CAST(replace(replace({{ cell }}, '.', ''), ',', '.') AS {{ type }}),
            TRY_CAST(translate({{ cell }}, ', ' || chr(160) || chr(8239), '.') AS {{ type }})
        )
    {%- else -%}
        COALESCE(TRY_CAST({{ cell }} AS {{ type }}), TRY_CAST(translate({{ cell }}, ', ' || chr(160) || chr(8239), '') AS {{ type }}))
    {%- endif %}
{%- endmacro %}

{# The value, or NULL if it is a number among `markers`. #}
{% macro unmarked(value, kind, markers) -%}
    {% set markers = markers if kind in ("integer", "float", "real") else [] -%}
    {% for _ in markers %}NULLIF({% endfor %}{{ value }}
    {%- for marker in markers %}, CAST('{{ marker }}' AS {{ "FLOAT" if kind == "real" else "DOUBLE" }})){% endfor %}
{%- endmacro %}
