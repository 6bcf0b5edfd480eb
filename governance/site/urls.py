from django.urls import include, path

urlpatterns = [
    path("", include("governance.api.urls")),
    path("", include("audits.api.urls")),
    path("", include("governance.admin.urls")),
    path("", include("audits.pages.urls")),
]

handler400 = "governance.api.errors.bad_request"
handler404 = "governance.api.errors.not_found"
handler500 = "governance.api.errors.server_error"
