"""The register that teams keep in Excel or CSV: importing one, and exporting in the same shape."""
