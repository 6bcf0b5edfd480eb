"""The owner's and the officer's day, in a real browser against a real server."""

from tests.support.pdfs import text_of


def test_an_owner_classifies_sees_it_flow_and_has_a_downgrade_wait_for_an_officer(
    home, officer, owner, server, browser
):
    before = ("--at", "2030-01-01", "--ledger-size", home.size())
    earlier = home.report("mart", *before, ending=".json").read_bytes()
    page, problems = owner.sign_in(browser, server), []
    page.on("console", lambda message: problems.append(message.text))

    def classify(level, reason):
        page.goto("/admin/datasets/")
        page.get_by_role("link", name="crm").click()
        page.get_by_role("link", name="Classify").click()
        page.get_by_label("level of contact").select_option(level)
        page.get_by_label("Reason").fill(reason)
        page.get_by_role("button", name="Save").click()
        return page.inner_text(".messagelist")

    assert classify("special", "It names the clinic") == "Recorded 1 change to 1 dataset."
    page.goto("/admin/inbox/")
    assert page.locator("#result_list tbody tr").all_inner_texts() == [
        "\tcontact\tclean\tSpecial (Art. 9)\tFlows from contact in crm, which is special."
    ]
    assert classify("personal", "The clinic is dropped at source").startswith("Waiting for an officer's approval")
    assert home.evidence("mart").labels("crm") == {"contact": "special"}
    page.get_by_role("link", name="Waiting for approval").click()
    assert page.get_by_role("button", name="Approve").count() == 0

    second = officer.sign_in(browser, server)
    second.get_by_role("link", name="1 waiting for approval").click()
    second.get_by_role("link", name="crm: Column “contact”: personal").click()
    assert "special\tColumn “contact”: personal" in second.inner_text("table.wide")
    second.get_by_role("button", name="Approve").click()
    assert second.inner_text(".messagelist") == "Approved. The change now holds."

    evidence = home.evidence("mart")
    assert (evidence.labels("crm"), evidence.labels("mart")) == ({"contact": "personal"}, {"contact": "personal?"})
    *_, first, lowered = evidence.dataset("crm")["decisions"]
    assert [(each["by"], each["approved_by"], each["reason"]) for each in (first, lowered)] == [
        ("dana", None, "It names the clinic"),
        ("dana", "olga", "The clinic is dropped at source"),
    ]
    day, clock = lowered["recorded"][:19].split("T")
    home.spawn("report", "mart", "-o", pdf := home.path(".pdf"))  # sealing can't share a thread with Playwright
    printed = text_of(pdf)
    assert f"{day} {clock} crm Column “contact”: personal" in printed
    assert "dana approved by olga The clinic is dropped at source" in printed
    assert home.report("mart", *before, ending=".json").read_bytes() == earlier
    assert problems == []
