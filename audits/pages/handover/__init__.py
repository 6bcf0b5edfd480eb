"""Handing over: the officer's page for releases, and the pages of those who receive them."""

from audits.pages.handover import receiving, releasing

routes = [*releasing.routes, *receiving.routes]
