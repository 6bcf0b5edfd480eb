"""How fast the admin's lists and forms are with many datasets. docs/performance.md gives the method."""

import argparse
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support.databases import scratch_database
from tests.support.events import column_lineage, dataset_event, event, owned_by, schema, table
from tests.support.processes import CUSTODY, Server, background, clean_environment

COLUMNS = ["id", "email", "amount", "currency", "status", "created_at", "updated_at", "country", "channel", "note"]
PAGES = [
    "",
    "datasets/",
    "datasets/?p=250",
    "datasets/?q=table_0499",
    "datasets/?mine=yes",
    "datasets/?needs=labels",
    "columns/",
    "columns/?q=email",
    "columns/?q=*mail*",
    "inbox/",
    "inbox/?q=email",
]
SEARCHES = ["", "q=table_0499", "q=table", "q=email", "q=table+email", "layer=gold&q=email", "owner=team5@example.com"]


def events(count):
    """Chains of five tables, each with ten columns of which one looks personal; and one table of 500."""
    chance = random.Random(1)
    for number in range(count):
        name, source = f"table_{number:06}", f"table_{number - 1:06}"
        facets = {"schema": schema(*COLUMNS), "ownership": owned_by(f"team{chance.randrange(100)}@example.com")}
        if number % 5:
            lineage = column_lineage(**{each: f"{source}.{each}" for each in COLUMNS})
            yield event(
                f"run{number}", "COMPLETE", number % 5, source, table(name, columnLineage=lineage, **facets), job=name
            )
        else:
            yield dataset_event(0, table(name, **facets))
    yield dataset_event(0, table("wide", schema=schema(*(f"column_{each}" for each in range(500)))))


def timed(label, work):
    start = time.perf_counter()
    result = work()
    print(f"{label}: {time.perf_counter() - start:.2f} s", flush=True)
    return result


def signed_in(name, role):
    from django.test import Client

    from governance.access.models import User

    subprocess.run([*CUSTODY, "user", "create", name, "--role", role], check=True, capture_output=True)
    client, user = Client(SERVER_NAME="localhost"), User.objects.get(username=name)
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return argparse.Namespace(name=name, party=user.party, client=client)


def measure(folder, rounds):
    import django

    django.setup()
    from governance.current.refreshing import refresh
    from tests.support.pages import levels, url_of, visit

    officer, owner = signed_in("officer", "officer"), signed_in("owner", "owner")
    timed("making the lists", refresh)
    visit(officer, "/admin/rules/add/").submit(name="table_00*", party=owner.party, reason="A fifth of them")
    timed("taking in a rule", refresh)
    form = timed("opening 500 columns", lambda: visit(officer, url_of("wide", "labels")))
    timed("saving 500 columns", lambda: form.submit(rest="none", reason="Timed"))
    listing = visit(owner, "/admin/datasets/?q=table_000")
    form = timed("opening the columns of 1,000 tables", lambda: listing.act("columns-by-name"))
    timed("saving them", lambda: form.submit(levels(email="personal"), rest="none", reason="Timed"))
    refresh()

    log = folder / "serve.log"
    with background(os.environ, log, "serve", "--port", "0") as process:
        server = Server(process, log)
        time.sleep(5)  # for its worker to finish starting
        for user in (officer, owner):
            cookies = {key: each.value for key, each in user.client.cookies.items()}
            listed = (*(f"/admin/{each}" for each in PAGES), *(f"/search/?{each}" for each in SEARCHES))
            for page in (*listed, url_of("table_000004")):
                answers = [server.request("GET", page, cookies=cookies) for _ in range(rounds + 1)][1:]
                assert {each.status_code for each in answers} == {200}
                times = [each.elapsed.total_seconds() * 1000 for each in answers]
                print(
                    f"{user.name} {page}: median {statistics.median(times):.0f} ms, most {max(times):.0f}",
                    flush=True,
                )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", type=int, default=50_000)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--postgresql", default="", metavar="URL")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, scratch_database(options.postgresql) as url:
        folder = Path(scratch)
        environment = clean_environment(CUSTODY_HOME=folder / "home", DATABASE_URL=url)
        os.environ.clear()
        os.environ.update(environment, DJANGO_SETTINGS_MODULE="governance.site.settings")
        (folder / "events.jsonl").write_text("".join(json.dumps(each) + "\n" for each in events(options.datasets)))
        subprocess.run([*CUSTODY, "ingest", folder / "events.jsonl"], check=True)
        measure(folder, options.rounds)


if __name__ == "__main__":
    main()
