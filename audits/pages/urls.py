from audits.pages import home, reports, upload
from audits.pages.explore import urls as explore

app_name = "site"
urlpatterns = [
    *home.routes,
    *explore.routes,
    *upload.routes,
    *reports.routes,
]
