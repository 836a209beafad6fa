names: [airflow]
commands:
  - db reset|clean: delete database
  - dags delete: delete queue
examples:
  airflow db reset: delete database
