import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from governance.connectors.sheet import limits
from tests.support.events import NAMESPACE
from tests.support.sheets import HEADER, REGISTER, estate, imported, levels, owners, records
from tests.support.users import add_user


@pytest.fixture
def officer(home):
    home.ingest(estate())
    return add_user(home, "olga", "compliance-officer")


def preview(client, content):
    return client.post("/admin/sheets/", {"file": SimpleUploadedFile("register.csv", content.encode())})


def confirm(client, page):
    return client.post("/admin/sheets/import/", page.context["form"].initial)


def test_an_officer_previews_imports_and_exports_in_a_browser(home, officer, server, browser):
    imported(home, HEADER + "orders,total,,personal\n")
    page, complaints = officer.sign_in(browser, server), []
    page.on("console", lambda message: complaints.append(message.text))
    page.click("text=Import and export")
    page.set_input_files("[name=file]", home.file(REGISTER + "orders,total,,none\n<b>ordrs</b>,id,,none\n", ".csv"))
    page.fill("[name=namespace]", NAMESPACE)
    page.click("[value=Preview]")
    assert "Zoë Müller" in page.inner_text("#new-people")
    assert "<b>ordrs</b>" in page.inner_text("#unknown")
    assert "Column “total”: not personal" in page.inner_text("#waiting")
    page.click("[value=Import]")
    assert "Nothing was imported. The file has 1 unknown dataset." in page.inner_text(".errornote")
    assert owners(home) == ["bot"]
    page.check("[name=create]")
    page.click("[value=Import]")
    assert "Waiting for an officer's approval: 1 change to 1 dataset." in page.inner_text(".messagelist")
    assert (owners(home), levels(home, "orders")) == (["Zoë Müller"], {"total": "personal"})
    with page.expect_download() as download:
        page.click("tr:has-text('All datasets') >> text=Excel")
    assert {each["dataset"] for each in records(download.value.path().read_bytes())} == {
        *("customers", "orders", "<b>ordrs</b>")
    }
    assert not complaints


def test_confirming_imports_the_previewed_file_once_and_only_for_its_user(home, officer):
    other, size = add_user(home, "omar", "compliance-officer"), home.size()
    first = preview(officer.client, REGISTER)
    preview(officer.client, HEADER + "customers,,Somebody Else\n")
    assert confirm(other.client, first).status_code == 400
    assert home.size() == size
    assert confirm(officer.client, first).status_code == 302
    assert owners(home) == ["Zoë Müller"]
    assert "already imported" in confirm(officer.client, first).text


def test_a_change_since_the_preview_is_told(home, officer):
    page = preview(officer.client, REGISTER)
    imported(home, HEADER + "customers,id,,personal\n")
    again = confirm(officer.client, page)
    assert "while you were editing it" in again.text
    assert owners(home) == ["bot"]
    assert confirm(officer.client, again).status_code == 302
    assert levels(home) == {"id": "personal", "email": "personal"}


def test_an_owner_cant_import_anothers_dataset_even_if_it_was_theirs_at_the_preview(home, officer):
    owner = add_user(home, "dana", "data-owner")
    imported(home, HEADER + "customers,,dana\n")
    refused = preview(owner.client, HEADER + "customers,id,,none\norders,id,,none\n")
    assert (refused.status_code, refused.context["form"]) == (403, None)
    assert "Row 3, column A (dataset)" in refused.text
    page = preview(owner.client, HEADER + "customers,id,,none\n")
    imported(home, HEADER + "customers,,olga\n")
    assert confirm(owner.client, page).status_code == 403
    assert levels(home) == levels(home, "orders") == {}


def test_an_upload_is_bounded_and_needs_its_token(home, officer):
    huge = officer.client.post("/admin/sheets/", {}, CONTENT_LENGTH=str(2 * limits.MAX_BYTES))
    assert huge.status_code == 413
    assert "No header row was found" in preview(officer.client, "a,b\n").text
    forged = Client(enforce_csrf_checks=True)
    forged.cookies = officer.client.cookies
    assert preview(forged, REGISTER).status_code == 403


def test_only_a_users_latest_uploads_are_kept(home, officer):
    for _ in range(7):
        preview(officer.client, REGISTER)
    assert len(list((home.folder / "reports" / "uploads").iterdir())) == 5
