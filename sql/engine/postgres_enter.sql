{# Before each statement. Leaving the savepoint undoes these settings.
   Compiling a statement of many scans takes longer than running it, and the default work_mem spills cubes. #}
SAVEPOINT {{ name }};
SET LOCAL transaction_read_only = on;
SET LOCAL jit = off;
SET LOCAL extra_float_digits = 3;
SET LOCAL DateStyle = ISO;
{% if in_storage_order %}
SET LOCAL max_parallel_workers_per_gather = 0;
SET LOCAL synchronize_seqscans = off;
SET LOCAL TimeZone = UTC;
{% endif %}
SELECT set_config('work_mem', '64MB', true) WHERE pg_size_bytes(current_setting('work_mem')) < pg_size_bytes('64MB')
