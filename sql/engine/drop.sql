{# Release the scratch relation `name`. On Spark, dropping the view also frees its cache. #}
DROP {{ "VIEW" if dialect.name == "spark" else "TABLE" }} IF EXISTS {{ name }}
