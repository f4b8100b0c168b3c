{# The rows that no rule has taken.
   The packed rows of `source` that pass all `tests`, and fail some test of each rule in `excluded`.
   A test is a word, the mask of an attribute, masked values, and whether those are the ones to avoid. #}
{% macro passes(tests) -%}
    {% for word, mask, values, negated in tests %}{{ dialect.masked("w%d" % word, mask) }} {{ "NOT " if negated }}IN ({{ values | join(", ") }}){{ " AND " if not loop.last }}{% else %}TRUE{% endfor %}
{%- endmacro %}
SELECT * FROM {{ source }}
WHERE {{ passes(tests) }}
{% for rule in excluded %}
    AND NOT ({{ passes(rule) }})
{% endfor %}
