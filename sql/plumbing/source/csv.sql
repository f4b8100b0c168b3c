{# A relation: the rows of a CSV file that are not blank, as `width` text columns t0, t1, ...
   Nothing is detected, since a guess from a sample can silently misread the rest. A `tidy` file is our own. #}
(
    SELECT * FROM read_csv(
        {{ path | literal }}, auto_detect = false, header = false, skip = {{ skip }},
        delim = {{ delimiter | literal }}, quote = '"', escape = '"', strict_mode = true,{{ " new_line = '\\n'," if tidy }}
        max_line_size = 4000000, buffer_size = 8000000,
        columns = { {% for i in range(width) %}t{{ i }}: 'VARCHAR'{{ ", " if not loop.last }}{% endfor %} }
    )
    WHERE COALESCE({% for i in range(width) %}NULLIF(trim(t{{ i }}), ''){{ ", " if not loop.last }}{% endfor %}) IS NOT NULL
) AS cells
