{# A relation over the Parquet files at `paths`, with its columns called `names`.
   Among several files a column takes the widest of its types, and folders such as year=2024 add columns. #}
{% set several = (paths | length > 1) | literal %}
read_parquet([{{ paths | map("literal") | join(", ") }}], union_by_name = {{ several }}, hive_partitioning = {{ hive | literal }})
    AS files({{ names | map("ident") | join(", ") }})
