{# For each of the numeric `fields`, the most digits after the point, or NULL where 38 digits cannot hold it. #}
SELECT
{% for field in fields %}
    CASE WHEN max(scale({{ field.sql }})) <= 20 AND max(abs(NULLIF({{ field.sql }}, 'NaN'))) < 1e18 THEN max(scale({{ field.sql }})) END{{ "," if not loop.last }}
{% endfor %}
FROM {{ source }}
