{# How many tasks the cluster runs at once: a range is split that many ways. #}
SELECT max(part) + 1 FROM (SELECT spark_partition_id() AS part FROM range(100000)) AS parts
