"""The HTML verifier, used as a recipient does: from a saved file, with no network."""

from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile


class Verdict(NamedTuple):
    title: str
    """ "Verified", "Intact, signer not checked", "Failed: don't rely on this export" or "Not checked"."""

    reason: str
    details: str


class Verifier:
    def __init__(self, browser, saved_page):
        self.page, self.complaints, self._url = (
            browser.new_context(offline=True).new_page(),
            [],
            Path(saved_page).as_uri(),
        )
        self.page.on("request", lambda request: request.url == self._url or self.complaints.append(request.url))
        self.page.on("console", lambda message: self.complaints.append(message.text))
        self.page.on("pageerror", lambda error: self.complaints.append(str(error)))
        self.page.goto(self._url)

    def check(self, export, keys=None, fingerprint=""):
        """`export` and `keys` are paths."""
        page = self.page
        page.get_by_label("Export", exact=True).set_input_files(export)
        page.get_by_label("Key file").set_input_files(keys or [])
        page.get_by_label("Key fingerprint").fill(fingerprint)
        page.get_by_label("Key fingerprint").press("Enter")
        title = page.locator("#verdict h2").inner_text()
        assert self.complaints == []
        return Verdict(title, page.locator("#verdict p").inner_text(), page.locator("#details").inner_text())


def check_in_browser(browser, saved_page, export, keys=None, fingerprint="", screenshot=None):
    verifier = Verifier(browser, saved_page)
    verdict = verifier.check(export, keys, fingerprint)
    if screenshot:
        verifier.page.screenshot(path=screenshot, full_page=True)
    verifier.page.context.close()
    return verdict


def files_of(export):
    with ZipFile(BytesIO(export)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(files):
    """`files` are pairs of a name and its content. One whose content is None is left out."""
    output = BytesIO()
    with ZipFile(output, "w", ZIP_DEFLATED) as archive:
        for name, content in files:
            if content is not None:
                archive.writestr(name, content)
    return output.getvalue()


def with_changed_workbook(export):
    """The ZIP's bytes, after someone has edited one cell."""
    from openpyxl import load_workbook

    files, edited = files_of(export), BytesIO()
    name = next(each for each in files if each.endswith("workbook.xlsx"))
    book = load_workbook(BytesIO(files[name]))
    book.active["B4"] = "Something else"
    book.save(edited)
    return zipped((files | {name: edited.getvalue()}).items())
