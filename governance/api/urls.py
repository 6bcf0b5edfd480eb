from django.urls import path, re_path

from governance.api import lineage, service

urlpatterns = [
    path("", service.front_page),
    path("healthz", service.HealthView.as_view()),
    path("api/v1/openapi.json", service.SchemaView.as_view()),
    path("api/v1/lineage", lineage.EventView.as_view()),
    path("api/v1/lineage/batch", lineage.BatchView.as_view()),
    # A redirect would lose the event, so a slash too many is simply accepted.
    re_path(r"^api/v1/lineage/$", lineage.EventView.as_view(schema=None)),
    re_path(r"^api/v1/lineage/batch/$", lineage.BatchView.as_view(schema=None)),
]
