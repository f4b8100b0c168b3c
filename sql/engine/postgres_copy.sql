{# Send the rows of `query` to the client. #}
COPY ({{ query }}) TO STDOUT (FORMAT csv, ENCODING 'UTF8')
