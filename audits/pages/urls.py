from audits.pages import home, reports, upload

app_name = "site"
urlpatterns = [
    *home.routes,
    *upload.routes,
    *reports.routes,
]
