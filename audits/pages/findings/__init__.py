"""The register of findings."""

from audits.pages.findings import acting, listing

routes = [*listing.routes, *acting.routes]
