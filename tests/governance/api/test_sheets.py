import pytest
from django.test import Client

from governance.connectors.sheet import limits
from tests.support.sheets import HEADER, REGISTER, estate, imported, levels, owners, posted, records, workbook
from tests.support.users import add_user


@pytest.fixture
def officer(home):
    home.ingest(estate())
    return add_user(home, "olga", "compliance-officer")


@pytest.fixture
def owner(home, officer):
    member = add_user(home, "dana", "data-owner")
    imported(home, HEADER + "customers,email,dana,personal\ncustomers,diagnosis,dana,special\norders,,olga\n")
    return member


def test_a_dry_run_says_what_the_import_then_does(home, officer):
    size = home.size()
    trial = posted(officer, REGISTER.encode("utf-16"), "dry_run=true").json()
    assert (trial["imported"], trial["ledger_size"], home.size()) == (False, size, size)
    assert [each["name"] for each in trial["new_people"]] == ["Zoë Müller"]
    assert trial["applied"][1]["change"] == "Column “email”: personal"
    done = posted(officer, REGISTER, f"seen={size}&name=register.csv").json()
    assert (done["imported"], done["applied"]) == (True, trial["applied"])
    assert owners(home) == ["Zoë Müller"]
    assert [(each["by"], each["reason"]) for each in home.show("customers")["decisions"]] == [
        ("olga", "Imported from 'register.csv'")
    ]
    assert posted(officer, HEADER + "customers,id,,none\n", f"seen={size}").status_code == 409


def test_a_refusal_names_rows_and_what_is_unknown(home, officer):
    answer = posted(officer, HEADER + "customers,id,,banana\n")
    assert answer.status_code == 400
    assert answer.json()["problems"][0]["place"] == {
        "sheet": None,
        "row": 2,
        "column": "D",
        "heading": "classification",
    }
    book = workbook(One=[["dataset", "layer"], ["ordrs", "gold"]])
    answer = posted(officer, book, "namespace=files")
    assert (answer.status_code, answer.json()["unknown"][0]["dataset"]) == (400, "ordrs")
    assert posted(officer, book, "namespace=files&create=true").status_code == 200
    assert home.show("ordrs")["details"]["layer"]["text"] == "gold"


def test_a_malformed_request_imports_nothing(home, officer):
    size = home.size()
    for query in ("dryrun=true", "dry_run", "dry_run=perhaps", "seen=x", "reason=%00"):
        assert posted(officer, REGISTER, query).status_code == 400, query
    assert posted(officer, "").status_code == 400
    assert posted(officer, REGISTER, kind="multipart/form-data; boundary=x").status_code == 415
    assert posted(officer, b" " * (limits.MAX_BYTES + 1)).status_code == 413
    assert home.size() == size
    assert set(Client().get("/api/v1/openapi.json").json()["paths"]["/api/v1/sheets"]) == {"get", "post"}


def test_an_owner_cant_change_anothers_dataset_or_assign(home, owner):
    size = home.size()
    for rows, place in (
        ("customers,id,,none\norders,total,,personal\n", (3, "A")),
        ("customers,id,,none\ncustomers,,olga\n", (3, "C")),
        ("customers,,Somebody New\n", (2, "C")),
    ):
        answer = posted(owner, HEADER + rows)
        assert answer.status_code == 403
        assert [(each["place"]["row"], each["place"]["column"]) for each in answer.json()["problems"]] == [place]
    assert home.size() == size
    assert posted(owner, HEADER + "customers,id,dana,none\norders,total\n").json()["imported"]
    assert levels(home)["id"] == "none"


def test_all_lowerings_in_a_sheet_wait_as_one_approval(home, officer, owner):
    imported(home, HEADER + "orders,total,,personal\n")
    rows = "customers,email,,none\ncustomers,diagnosis,,personal\norders,total,,none\norders,id,,personal\n"
    done = posted(officer, HEADER + rows).json()
    assert (len(done["applied"]), len(done["waiting"]), len(done["requests"])) == (1, 3, 1)
    assert levels(home) == {"email": "personal", "diagnosis": "special"}
    assert levels(home, "orders") == {"id": "personal", "total": "personal"}


def test_an_owner_can_send_back_their_export(home, owner):
    def export(query):
        return b"".join(owner.api("GET", f"/api/v1/sheets?{query}").streaming_content)

    assert {each["dataset"] for each in records(export(""))} == {"customers", "orders"}
    mine = export("mine=true&format=xlsx")
    assert {each["dataset"] for each in records(mine)} == {"customers"}
    assert posted(owner, mine).json()["detail"] == "Nothing differs from what is on record."
    auditor = add_user(home, "ada", "auditor")
    assert (auditor.api("GET", "/api/v1/sheets").status_code, posted(auditor, mine).status_code) == (403, 403)
