{# Text cells as values, in their order.
   In:  source, columns (each its text column, its new name and its conversion). #}
{% from "plumbing/source/cells.sql" import cleaned, converted, unmarked %}
SELECT
{% for text, name, conversion in columns %}
    {{ unmarked(converted("cleaned." ~ text, conversion), conversion.kind, null_numbers) }} AS {{ name | ident }}{{ "," if not loop.last }}
{% endfor %}
FROM (
    SELECT
    {% for text, _, _ in columns %}
        {{ cleaned(text, space, nulls) }} AS {{ text }}{{ "," if not loop.last }}
    {% endfor %}
    FROM {{ source }}
) AS cleaned
