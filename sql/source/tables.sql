{# The tables and views that a name could mean: catalog, schema, name, and whether the name alone finds it. #}
{% if dialect.name == "postgres" %}
SELECT CAST(current_database() AS TEXT), CAST(nspname AS TEXT), CAST(relname AS TEXT), pg_table_is_visible(pg_class.oid)
FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname NOT IN ('pg_catalog', 'information_schema')
{% elif dialect.name == "sqlite" %}
SELECT '', 'main', name, TRUE FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\'
{% else %}
SELECT table_catalog, table_schema, table_name, in_search_path(table_catalog, table_schema)
FROM information_schema.tables
{% endif %}
ORDER BY 3, 2
