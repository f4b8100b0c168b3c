{# After each statement, failed or not: the transaction is as it was before. #}
ROLLBACK TO SAVEPOINT {{ name }};
RELEASE SAVEPOINT {{ name }}
