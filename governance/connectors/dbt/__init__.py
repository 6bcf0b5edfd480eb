"""dbt's artifacts: manifest.json, catalog.json and run_results.json."""
