{# The user's query, on their file or frame. #}
WITH source AS (SELECT * FROM {{ source }})
SELECT * FROM {% include "plumbing/source/subquery.sql" %}
