"""Iceberg tables: their metadata files and their catalogs."""
