{# A relation over tidy CSV files, with the `kinds` that rsql found. It is printed, for SQL that stands alone. #}
{% set types = {"integer": "BIGINT", "float": "DOUBLE", "text": "VARCHAR"} %}
{% from "plumbing/source/cells.sql" import unmarked %}
{% if reading.null_numbers %}
(SELECT {% for name, kind in kinds.items() %}{{ unmarked(name | ident, kind, reading.null_numbers) }} AS {{ name | ident }}{{ ", " if not loop.last }}{% endfor %} FROM {% endif %}
read_csv(
        [{{ paths | map("literal") | join(", ") }}], auto_detect = false, header = false, skip = {{ skip }}, delim = {{ delimiter | literal }}
        {%- if reading.quote %}, quote = {{ reading.quote | literal }}, escape = {{ reading.quote | literal }}{% endif %}
        {%- if reading.null %}, nullstr = ['', {{ reading.null | map("literal") | join(", ") }}]{% endif %}
        {%- if reading.decimal %}, decimal_separator = {{ reading.decimal | literal }}{% endif %}
        {%- if reading.date_format %}, dateformat = {{ reading.date_format | literal }}, timestampformat = {{ reading.date_format | literal }}{% endif %},
        columns = { {% for name, kind in kinds.items() %}{{ name | literal }}: '{{ types.get(kind, kind | upper) }}'{{ ", " if not loop.last }}{% endfor %} }
    ){{ ")" if reading.null_numbers }}
