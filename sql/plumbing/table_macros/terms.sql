{# The terms of algorithms/ when the table and its columns are a macro's arguments.
   All the attributes make one key, a struct, which is spread into columns again at the end. #}

{% macro cleaned(columns) -%}
    CASE WHEN typeof({{ columns }}) IN ('FLOAT', 'DOUBLE') AND CAST({{ columns }} AS VARCHAR) LIKE '%nan' THEN NULL ELSE {{ columns }} END
{%- endmacro %}

{% macro rows() -%}
    (SELECT {{ cleaned("COLUMNS(*)") }} AS "\0" FROM query_table(source))
    WHERE COLUMNS([decision]) IS NOT NULL
{%- endmacro %}

{% macro attributes() %}struct_pack(*COLUMNS(attributes)){% endmacro %}

{% macro decision() %}struct_pack(*COLUMNS([decision])){% endmacro %}

{% macro all_attributes() -%}
    struct_pack(*COLUMNS(lambda c: lower(c) NOT IN list_transform(list_append(excluding, decision), lambda x: lower(x))))
{%- endmacro %}

{# Each attribute's name and value, in a list that one can be taken out of. #}
{% macro value_list() -%}
    {% set row = "to_json(struct_pack(*COLUMNS(attributes)))" %}
    list_zip(json_keys({{ row }}), list_transform(json_extract({{ row }}, '$.*'), lambda v: if(v::VARCHAR = '-0.0', '0.0', v::VARCHAR)))
{%- endmacro %}

{% macro has_value() %}COALESCE(*COLUMNS([decision])) = value{% endmacro %}
