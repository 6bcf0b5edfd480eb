"""The HTML verifier, for anyone. It is a download, so that a recipient keeps a copy that this server can't change."""

from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from audits.export.verifier import FILE_NAME, security_policy, verifier_page
from governance.access.routes import PUBLIC
from governance.admin.base import route


def download(request: HttpRequest) -> HttpResponse:
    headers = {
        "Content-Disposition": content_disposition_header(True, FILE_NAME),
        "Content-Security-Policy": f"{security_policy()}; frame-ancestors 'none'",
    }
    return HttpResponse(verifier_page(), headers=headers)


routes = [route(FILE_NAME, require_safe(download), "verifier", PUBLIC)]
