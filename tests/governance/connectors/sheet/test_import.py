from governance.access.actors import command_actor
from governance.provenance.acts import Party, System
from governance.stewardship.people import describe_party
from governance.stewardship.registry import describe_system
from tests.support.events import NAMESPACE, dataset_event, symlink, table
from tests.support.sheets import HEADER, REGISTER, imported, labels, levels, owners


def test_a_persons_decision_outranks_a_producers_later_claim(home):
    done = imported(home, REGISTER + "customers,diagnosis,,special,2026-02-15\n")
    shown = home.show("customers")
    assert done.out == "Recorded 3 changes to 1 dataset.\n"
    assert "row 2, column C (owner): 'Zoë Müller' was added as a new person." in done.err
    assert [each["name"] for each in shown["owners"]] == ["Zoë Müller"]
    assert {each["column"]: each["level"] for each in shown["classifications"]} == {
        "email": "personal",
        "diagnosis": "special",
        "id": "none",
    }
    assert shown["decisions"][0]["reason"].startswith("Imported from 'file-")


def test_every_problem_is_told_by_row_and_column_and_nothing_is_imported(home):
    size = home.size()
    told = imported(
        home,
        "dataset,column,owner,classification,since,category,freshness\n"
        "customers,,Zoë Müller,,2026-02-15\n"
        "customers,id,,banana,01/02/2026\n"
        "\n"
        "customers,email,,personal,,health\n"
        ",total,,personal\n"
        "orders,,,,,,soon\n"
        "orders,total,,,,financial\n"
        "orders,id,,none,1 May 1950\n"
        "orders,,#REF!\n"
        "orders,,Ann; Bob\n"
        "orders,,Ann,,,,,surplus\n",
        status=1,
    ).err
    for expected in (
        "row 3, column D (classification): 'banana' is no classification. Choose from: none, personal,",
        "row 3, column E (since): '01/02/2026' is ambiguous",
        "row 5, column F (category): The category “Health” needs the level special.",
        "row 6, column A (dataset): The dataset's name is missing",
        "row 7, column G (freshness): 'soon' is no freshness limit",
        "row 8, column F (category): This is part of a classification",
        "row 9, column E (since): The date 1950-05-01 is before 1970",
        "row 10, column C (owner): The cell holds the error #REF!",
        "row 11, column C (owner): 'Ann; Bob' looks like several people",
        "row 12: It has more cells than the header",
        "Nothing was imported. The file has 10 problems.",
    ):
        assert expected in told
    assert home.size() == size


def test_a_dry_run_lists_the_changes_and_a_second_import_adds_no_entry(home):
    size = home.size()
    assert imported(home, REGISTER, "--dry-run").out.splitlines() == [
        "customers: Accountable owner: Zoë Müller, since 2026-02-15",
        "customers: Column “email”: personal, since 2026-02-15",
        "Would record 2 changes to 1 dataset.",
    ]
    assert home.size() == size
    imported(home, REGISTER, "--reason", "Yearly review")
    assert imported(home, REGISTER).out == "Nothing differs from what is on record.\n"
    assert home.size() == size + 2  # the person, and the dataset
    assert home.show("customers")["decisions"][0]["reason"] == "Yearly review"


def test_headings_and_values_are_read_in_their_usual_spellings(home):
    describe_system(command_actor(), System(id="s1", name="Salesforce", reason="Test"))
    done = imported(
        home,
        "Table_Name,Field,Data Steward,GDPR classification,Category,Pseudonymized?,Confidentiality,"
        "Medallion layer,Kind,Freshness limit,Source System,Cleansing rules,Comment\n"
        "customers,,Ann,,,,,Gold,ML model,36h,salesforce,Trim names,Checked\n"
        "customers,EMAIL,,PII,Contact details,Y,Internal\n"
        "customers,diagnosis,tbd,Art. 9,n/a\n"
        "customers,id,,Not personal\n",
    )
    shown, email = home.show("customers"), labels(home)["email"]
    assert "These columns were ignored: 'Comment'." in done.err
    assert levels(home) == {"email": "personal", "diagnosis": "special", "id": "none"}
    assert (email["category"], email["pseudonymised"], email["confidentiality"]) == ("contact", True, "internal")
    assert [each["name"] for each in shown["stewards"]] == ["Ann"]
    assert {field: each["text"] for field, each in shown["details"].items() if field != "source_system"} == {
        "layer": "gold",
        "kind": "model",
        "freshness": "36 hours",
        "cleansing": "Trim names",
    }
    assert "Source system: Salesforce" in [each["text"] for each in shown["decisions"][0]["statements"]]


def test_no_level_is_guessed(home):
    doubtful = ["sensitive", "Public", "no", "yes", "0", "none?", "not special", "high"]
    told = imported(home, HEADER + "".join(f"customers,email,,{each}\n" for each in doubtful), status=1).err
    assert f"The file has {len(doubtful)} problems" in told
    assert "'Public' belongs under the heading “confidentiality”" in told


def test_an_empty_cell_withdraws_nothing(home):
    header = "dataset,column,owner,classification,category\n"
    imported(home, header + "customers,email,Ann,personal,contact\n")
    imported(home, header + "customers,,,,\ncustomers,email,,special,\n")
    assert (owners(home), levels(home), labels(home)["email"]["category"]) == (["Ann"], {"email": "special"}, "contact")
    imported(home, header + "customers,email,,special,not stated\n")
    assert labels(home)["email"]["category"] is None


def test_rows_with_different_dates_are_a_history_that_can_be_imported_twice(home):
    sheet = (
        "dataset,column,owner,classification,since,category\n"
        "customers,,Bob,,2026-05-01\ncustomers,,Ann,,2026-03-02\n"
        "customers,email,,personal,2026-03-02\ncustomers,email,,special,2026-05-01,health\n"
    )
    imported(home, sheet)
    april = ("customers", "--at", "2026-04-01")
    assert (owners(home, *april), levels(home, *april)) == (["Ann"], {"email": "personal"})
    assert (owners(home), levels(home)) == (["Bob"], {"email": "special"})
    assert "Nothing differs" in imported(home, sheet).out


def test_rows_that_contradict_each_other_are_refused_under_any_spelling(home):
    home.ingest(dataset_event(2, table("customers", symlinks=symlink("crm.customers"))))
    rows = "customers,email,,personal\ncrm.customers,Email,,none\norders,id,Ann,,2026-01-01\norders,total,Bob\n"
    told = imported(home, HEADER + rows, status=1).err
    assert "row 3, column D (classification): 'none' contradicts 'personal' in row 2 for the same date." in told
    assert "row 5, column C (owner): 'Bob' contradicts 'Ann' in row 4. A dataset has one owner at a time" in told


def test_an_owner_filled_down_is_the_datasets_but_a_columns_description_is_not(home):
    done = imported(
        home,
        "dataset,column,owner,description,since\n"
        "customers,id,Ann,The key,2026-04-01\ncustomers,email,ann,Where we write to,2026-02-15\n"
        "orders,id,,All orders\norders,total,,All orders\n",
    )
    shown = home.show("customers")
    assert done.out == "Recorded 2 changes to 2 datasets.\n"
    assert [(each["name"], each["since"]) for each in shown["owners"]] == [("Ann", "2026-02-15T00:00:00Z")]
    assert (shown["description"], home.show("orders")["description"]) == (None, "All orders")
    assert "“description” was ignored on columns' rows" in done.err


def test_owners_are_matched_to_people_and_an_ambiguous_one_is_refused(home):
    for key, name in (("p1", "Ann Lee"), ("p2", "Ann Lee"), ("p3", "Zoë Müller")):
        describe_party(
            command_actor(), Party(id=key, kind="person", name=name, contact=f"{key}@example.com", reason=".")
        )
    told = imported(home, 'dataset,owner\ncustomers,ann lee\norders,"Müller, Zoë"\n', status=1).err
    assert "'ann lee' could be 2 people or teams. Write one of: 'p1@example.com', 'p2@example.com'." in told
    assert "'Müller, Zoë' would be added as a new person. Did you mean 'Zoë Müller'?" in told
    imported(home, "dataset,owner\ncustomers,P2@example.com\norders,Zoe\u0308\u00a0Mu\u0308ller\n")
    assert [home.show(each)["owners"][0]["party"]["id"] for each in ("customers", "orders")] == ["p2", "p3"]


def test_unknown_datasets_and_columns_are_listed_and_created_only_when_asked(home):
    sheet, size = HEADER + "custmers,,Ann\ncustomers,emial,,personal\n", home.size()
    told = imported(home, sheet, "--namespace", NAMESPACE, status=1).err
    assert "row 2, column A (dataset): The dataset 'custmers' is unknown. Did you mean 'customers'?" in told
    assert "row 3, column B (column): The column 'emial' of 'customers' is unknown. Did you mean 'email'?" in told
    told = imported(home, sheet, "--create", status=1).err
    assert "a new one needs a namespace" in told
    assert "Did you mean 'customers'?" in told
    assert home.size() == size
    imported(home, sheet, "--create", "--namespace", NAMESPACE)
    assert (owners(home, "custmers"), levels(home)) == (["Ann"], {"emial": "personal"})


def test_a_name_in_two_namespaces_needs_one(home):
    home.ingest(dataset_event(1, table("customers", "s3://lake")))
    assert "is in more than one namespace" in imported(home, REGISTER, status=1).err
    imported(home, "namespace,dataset,owner\ns3://lake,customers,Ann\n")
    assert [owners(home, "customers", "--namespace", each) for each in ("s3://lake", NAMESPACE)] == [["Ann"], ["bot"]]
