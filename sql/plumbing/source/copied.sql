{# A piece of what a server sent. `columns` maps each name to its type. #}
SELECT * FROM read_csv(
    {{ path | literal }}, auto_detect = false, header = false, delim = ',', quote = '"', escape = '"', new_line = '\n',
    allow_quoted_nulls = false, max_line_size = 4000000, buffer_size = 8000000,
    columns = { {% for name, type in columns.items() %}{{ name | literal }}: '{{ type }}'{{ ", " if not loop.last }}{% endfor %} }
)
