"""Sealed reports, and those who receive them."""

from urllib.parse import urlsplit

from django.test import Client

from audits.reports.models import Report


def sealed(home, subject="gold", *options):
    """The id of a new sealed report."""
    home.report(subject, *options)
    return str(Report.objects.latest("requested_at").id)


def link_to(officer, parcel, under="reports", **fields):
    answer = officer.api("POST", f"/api/v1/{under}/{parcel}/releases", {"recipient": "The regulator"} | fields)
    assert answer.status_code == 200, answer.text
    return answer.json()


class Recipient:
    """A browser with no account, which has opened a link."""

    def __init__(self, url):
        self.client, address = Client(), urlsplit(url)
        self.key = address.query.removeprefix("key=")
        self.opened = self.client.get(f"{address.path}?{address.query}")
        self.url = self.opened.url

    def page(self):
        return self.client.get(self.url)

    def fetch(self, file="export"):
        return fetched(self.client.post(self.url, {"file": file}))


def fetched(response):
    response.body = response.getvalue()  # which closes its file
    return response
