{# One read-only snapshot for the whole analysis. The setting marks the transaction as rsql's own. #}
{{ "BEGIN" if explicit else "SET TRANSACTION" }} ISOLATION LEVEL REPEATABLE READ, READ ONLY;
SET LOCAL rsql.snapshot = 'on'
