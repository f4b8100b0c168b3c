{# Keep the result of `query` as the scratch relation `name`, which only this session sees. #}
{{ "CACHE TABLE" if dialect.name == "spark" else "CREATE TEMP TABLE" }} {{ name }} AS
{{ query }}
