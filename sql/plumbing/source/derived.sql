{# The rows with the user's new columns. `derived` maps each name to its SQL, which may end in a comment. #}
SELECT *{% for name, sql in derived.items() %}, ({{ sql }}{{ "\n" if "--" in sql }}) AS {{ name | ident }}{% endfor %} FROM {{ source }}
