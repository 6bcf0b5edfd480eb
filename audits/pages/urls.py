from audits.pages import handover, home, reports, upload
from audits.pages.explore import urls as explore

app_name = "site"
urlpatterns = [
    *home.routes,
    *explore.routes,
    *upload.routes,
    *handover.routes,
    *reports.routes,
]
