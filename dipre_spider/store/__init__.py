"""Schema, migrations and queries: the only place with SQL. One body of code serves PostgreSQL and SQLite."""
