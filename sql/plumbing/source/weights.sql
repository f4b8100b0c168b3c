{# Check the weights. Out: the rows without one, the least, one with a fraction, the greatest, their sum. #}
{% from "algorithms/parts/values.sql" import value %}
SELECT
    count(*) - count(weight), min(weight), min(CASE WHEN weight <> round(weight) THEN weight END), max(weight),
    sum(least(CAST(weight AS {{ dialect.double }}), 1e30))
FROM (SELECT {{ value(field) }} AS weight FROM {{ source }}) AS weights
