{# All classes, the mixed ones, and their rows. In: mixed (as mixed.sql gives it), key (one of its keys). #}
SELECT CAST(sum(classes) AS {{ dialect.bigint }}) AS classes, count({{ key }}) AS mixed,
    CAST(sum(CASE WHEN {{ key }} IS NULL THEN 0 ELSE n END) AS {{ dialect.bigint }}) AS n
FROM {{ mixed }}
