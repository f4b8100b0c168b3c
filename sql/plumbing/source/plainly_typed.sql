{# Text cells as values in one scan, which fails at the first cell that is not written plainly.
   In:  source, columns (each its text column, its new name, its kind and the pattern of a plain cell).
   It equals plumbing/source/typed.sql. #}
{% from "plumbing/source/cells.sql" import cleaned, unmarked %}
SELECT
{% for text, name, kind, pattern in columns %}
    {% set value = "TRY_CAST(%s AS %s)" % (text, {"integer": "BIGINT", "float": "DOUBLE"}.get(kind, kind | upper)) %}
    {% set checked %}
    CASE WHEN {{ text }} IS NULL{% for marker in nulls %} OR {{ text }} = {{ marker | literal }}{% endfor %} THEN NULL ELSE COALESCE(
        CASE WHEN {{ "strlen(%s) = 1 OR " % text if kind == "integer" }}regexp_full_match({{ text }}, {{ pattern | literal }}) THEN {{ value }} END,
        error('A cell is not plain.')
    ) END
    {%- endset %}
    {{ cleaned(text, space, nulls) if kind == "text" else unmarked(checked, kind, null_numbers) }} AS {{ name | ident }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ source }}
