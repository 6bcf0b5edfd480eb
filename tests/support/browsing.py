"""Following the site's links, and reading its tables."""

import re
from html import unescape

from tests.support.pages import visit

_LINK = re.compile(r'<a [^>]*?href="([^"]*)"[^>]*>(.*?)</a>', re.S)


def words(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def links(page):
    """Those below the menu, as (words, address)."""
    found = _LINK.findall(page.html.partition("<main")[2])
    path = page.url.partition("?")[0]
    return [(words(text), path * address.startswith("?") + unescape(address)) for address, text in found]


def click(user, page, *labels):
    for label in labels:
        page = visit(user, next(address for text, address in links(page) if text == label))
    return page


def opened(user, kind, name, *labels):
    return click(user, visit(user, f"/search/?kind={kind}"), name, *labels)


def cells(page, table):
    body = re.search(rf'<table[^>]* id="{table}".*?</thead>(.*?)</table>', page.html, re.S)[1]
    return [[words(cell) for cell in re.findall(r"<t[dh]\b.*?</t[dh]>", row, re.S)] for row in body.split("</tr>")[:-1]]
