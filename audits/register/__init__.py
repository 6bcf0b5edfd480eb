"""The register of findings: those of the watched subjects as last evaluated, and the services that act on them."""
