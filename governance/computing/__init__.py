"""Running a person's SQL on Iceberg snapshots, in a process of its own. Free of Django."""
