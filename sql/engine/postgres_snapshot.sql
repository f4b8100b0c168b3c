{# The open transaction's isolation, and whether rsql began it. #}
SELECT current_setting('transaction_isolation'), COALESCE(current_setting('rsql.snapshot', true) = 'on', false)
