"""Importing a part of the admin registers it. The menu lists them in this order."""

from importlib import import_module

from django.urls import path

from governance.admin.site import site

_PARTS: tuple[str, ...] = (
    # data
    "governance.admin.sheets",
    # people
    # access
    "audits.admin.reports",
    "governance.admin.access.users",
    "governance.admin.access.tokens",
)

for _part in _PARTS:
    import_module(_part)

urlpatterns = [path("admin/", site.urls)]
