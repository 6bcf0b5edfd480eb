from datetime import timedelta

import time_machine
from django.utils import timezone

from audits.register.tasks import evaluate_findings
from governance.current.refreshing import refresh
from tests.support.events import owned_by, pipeline, run, table
from tests.support.findings import day, listed
from tests.support.metadata import commit, import_table
from tests.support.pages import assign, visit
from tests.support.users import add_user

MARKUP = '<img src=x onerror="alert(1)">'


def test_an_unwatched_dataset_is_never_called_clean_and_can_be_watched_from_its_list(home):
    olga = add_user(home, "olga", "officer")
    home.ingest(pipeline())
    assert "Nothing is watched yet" in visit(olga, "/").text
    url = f"/findings/?dataset={home.show('gold')['id']}"
    assert url in visit(olga, f"/datasets/{home.show('gold')['id']}/").html
    page = visit(olga, url)
    assert "not watched, so whether it has findings is unknown" in page.text
    assert "1 has not been evaluated yet" in page.submit().text
    evaluate_findings()
    assert "No owner is recorded gold" in visit(olga, url).text
    assert "silver" not in visit(olga, url).text
    assert "is not watched itself" in visit(olga, f"/findings/?dataset={home.show('raw')['id']}").text
    assert "Open findings 4 high 3 medium" in visit(olga, "/").text
    assert "No longer watched: gold" in visit(olga, "/findings/watched/").submit().text
    assert (
        "whether it still holds is unknown" in visit(olga, f"/findings/{listed(home)['no-owner', 'raw']['id']}/").text
    )
    for query in ("dataset=nothing", "dataset=%00", "status=odd"):
        visit(olga, f"/findings/?{query}", 400)
    visit(olga, "/findings/nothing/", 404)


def test_a_finding_is_assigned_answered_and_waived_in_the_site(home):
    olga, dana = add_user(home, "olga", "officer"), add_user(home, "dana", "owner")
    home.ingest(run("load1", 1, MARKUP.split("\n"), table("mart", ownership=owned_by("dana"))))
    home.run("finding", "watch", "mart")
    found = listed(home)
    finding = found["unknown-origin", MARKUP]["id"]
    url = f"/findings/{finding}/"
    assert "neither it nor" in visit(dana, f"/findings/{found['no-check', 'mart']['id']}/respond/", 403).text
    visit(dana, f"{url}waive/", 403)
    assert "two years ahead" in visit(olga, f"{url}assign/").submit(assignee=dana.party, due="2001-01-01").text
    visit(olga, f"{url}assign/").submit(assignee=dana.party, due=day(1))
    assign(olga, "mart", dana.party)
    refresh()
    assert "1 finding assigned to me 3 findings on my datasets" in visit(dana, "/").text
    omar = add_user(home, "omar", "officer")
    with time_machine.travel(timezone.now() + timedelta(days=2)):
        assert f"dana {day(-1)} Overdue" in visit(omar, "/findings/?only=overdue").text

    visit(dana, url).submit(text=f"See {MARKUP}")
    assert "dana, as assignee" in visit(dana, f"{url}respond/").submit(text=MARKUP).text
    assert "An officer other than you" in visit(dana, f"{url}waive/").submit(reason=MARKUP, until=day(9)).text
    assert "1 waiver to settle" in visit(olga, "/").text
    waiver = f"{url}waivers/{olga.api('GET', f'/api/v1/findings/{finding}').json()['waivers'][0]['id']}"
    approving = visit(olga, f"{waiver}/approve/")
    assert "The waiver is for No write of it is recorded" in approving.text
    pages = [approving, approving.submit(), visit(olga, "/findings/?status=waived")]
    assert [each.text for each in pages[1:] if f"Waived until {day(9)}" not in each.text] == []
    assert all(MARKUP in each.text and "<img src=x" not in each.html for each in pages)
    assert "Revoked by olga" in visit(olga, f"{waiver}/revoke/").submit(reason="No longer so").text
    said = home.run("finding", "show", finding).out
    assert all(each in said for each in ("(open, assigned to dana", "dana commented", "olga revoked the waiver"))


def test_a_case_that_arrives_while_the_form_is_open_is_shown_before_it_is_asked_for(home):
    olga = add_user(home, "olga", "officer")
    import_table(home, "orders", commit(1, 1))
    home.run("finding", "watch", "orders")
    form = visit(olga, f"/findings/{listed(home)['unexplained-write', 'orders']['id']}/waive/")
    import_table(home, "orders", commit(1, 1), commit(2, 2))
    listed(home)
    again = form.submit(reason="Fixed by hand", until=day(3))
    assert "cases have changed" in again.text
    assert "The snapshot 2" in again.text
    assert "For 2 cases" in again.submit().text


def test_a_comment_that_is_sent_twice_is_kept_once_but_can_be_repeated_later(home):
    olga = add_user(home, "olga", "officer")
    home.ingest(run("load1", 1, "raw", "gold"))
    home.run("finding", "watch", "gold")
    page = visit(olga, f"/findings/{listed(home)['no-owner', 'gold']['id']}/")
    assert [page.submit(text="Any news?").text.count("Any news?") for _ in range(2)] == [1, 1]
    with time_machine.travel(timezone.now() + timedelta(minutes=2)):
        assert page.submit(text="Any news?").text.count("Any news?") == 2
