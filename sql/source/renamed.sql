{# A relation: `source` with its columns called `names`. #}
(SELECT * FROM {{ source }}) AS renamed({{ names | map("ident") | join(", ") }})
