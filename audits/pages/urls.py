from audits.pages import home, upload

app_name = "site"
urlpatterns = [
    *home.routes,
    *upload.routes,
]
