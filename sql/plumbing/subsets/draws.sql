{# Random numbers from a hash of a row's values, in arithmetic that every engine does alike. #}
{% from "algorithms/parts/values.sql" import number %}
{% set prime = 2147483647 %}

{# A whole number below 2^30 that is seldom the same for two values. Some engines have 0 and 1 for booleans. #}
{% macro fingerprint(x, kind) -%}
    {% set y = number("CASE WHEN %s THEN 1 WHEN NOT (%s) THEN 0 END" % (x, x) if kind == "boolean" else x, kind) %}
    COALESCE({% if kind in ("text", "bytes", "interval", "other") %}{{ dialect.text_hash(x) }}
    {%- else %}CASE WHEN abs({{ y }}) BETWEEN 1e-99 AND 1e15 THEN CAST(
        {%- for scale in ("1234.56789e0", "1.0125e-5") %}floor(({{ y }} * {{ scale }} - floor({{ y }} * {{ scale }})) * 500000000) + {% endfor %}2 AS {{ dialect.bigint }}) WHEN {{ x }} IS NOT NULL THEN 1 END
    {%- endif %}, 0)
{%- endmacro %}

{# The sum of whole numbers, each times one of `factors`. Brackets keep the expression shallow. #}
{% macro mixed(numbers, factors) -%}
    ({% for some in zip(numbers, factors) | batch(20) %}({% for x, factor in some %}CAST({{ x }} AS {{ dialect.bigint }}) * {{ factor }} % {{ prime }}{{ " + " if not loop.last }}{% endfor %}) + {% endfor %}{{ factors[-1] }}) % {{ prime }}
{%- endmacro %}

{# Of the columns v0, v1, ..., which hold the values of `fields`. #}
{% macro hash_of_row(fields, factors) -%}
    {% set prints = [] %}
    {% for field in fields %}{% set _ = prints.append(fingerprint("v%d" % loop.index0, field.kind) | trim) %}{% endfor %}
    {{- mixed(prints, factors) }}
{%- endmacro %}

{# Its cube, so that rows with neighbouring values get unrelated draws. #}
{% macro scrambled(x) %}{{ x }} * {{ x }} % {{ prime }} * {{ x }} % {{ prime }}{% endmacro %}

{% macro uniform(hash, factor) %}CAST(({{ hash }} + 1) * {{ factor }} % {{ prime }} AS {{ dialect.double }}) / {{ prime }}{% endmacro %}

{# How many of n copies fall in a `share` near a half. A few are drawn one by one, each by its own factor;
   more by a bell curve with the binomial's mean and variance. #}
{% macro binomial(n, share, hash, factors) -%}
    CASE WHEN {{ n }} <= {{ factors | length }} THEN
        {% for factor in factors %}
        {{ "+ " if not loop.first }}CASE WHEN {{ n }} > {{ loop.index0 }} AND {{ uniform(hash, factor) }} < {{ share | literal }} THEN 1 ELSE 0 END
        {% endfor %}
    ELSE least({{ n }}, greatest(0, CAST(floor(
        CAST({{ n }} AS {{ dialect.double }}) * {{ share | literal }} + 0.5
        + sqrt(CAST({{ n }} AS {{ dialect.double }}) * {{ (share * (1 - share)) | literal }}) * 2 * ({% for factor in factors[:3] %}{{ uniform(hash, factor) }} + {% endfor %}-1.5)
    ) AS {{ dialect.bigint }}))) END
{%- endmacro %}
