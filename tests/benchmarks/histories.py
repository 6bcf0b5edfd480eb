"""How fast the site shows a dataset with many versions, and a job with many runs."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tests.benchmarks.lists import COLUMNS, signed_in
from tests.support.databases import scratch_database
from tests.support.events import checked, run, schema, table
from tests.support.processes import CUSTODY, clean_environment

TABS = ("", "columns/", "schemas/", "versions/", "versions/?page=100", "runs/", "quality/", "snapshots/", "facets/")


def events(count):
    """A load every ten minutes, and a test after every tenth."""
    for number in range(count):
        yield from run(
            f"load{number}", number / 6, "raw", table("gold", schema=schema(*COLUMNS)), end=number / 6 + 0.05
        )
        if number % 10 == 0:
            yield from run(f"test{number}", number / 6 + 0.1, checked("gold", ("unique", True)), end=number / 6 + 0.11)


def measure(rounds):
    import django

    django.setup()
    from audits.exploring.runs import run_key
    from governance.current.models import Dataset, Job
    from governance.current.refreshing import refresh

    client = signed_in("officer", "officer").client
    refresh()
    dataset, job = Dataset.objects.get(name="gold").id, Job.objects.get(name="load").id
    others = (f"/jobs/{job}/", f"/jobs/{job}/?page=100", f"/runs/{run_key('load1')}/")
    for page in (*(f"/datasets/{dataset}/{tab}" for tab in TABS), *others):
        times, used = [], []
        for _ in range(rounds):
            start, cpu = time.perf_counter(), time.process_time()
            assert client.get(page).status_code == 200
            times.append((time.perf_counter() - start) * 1000)
            used.append((time.process_time() - cpu) * 1000)
        print(f"{page}: first {times[0]:.0f} ms ({used[0]:.0f} of CPU), median {statistics.median(times):.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--postgresql", default="", metavar="URL")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, scratch_database(options.postgresql) as url:
        folder = Path(scratch)
        environment = clean_environment(CUSTODY_HOME=folder / "home", DATABASE_URL=url)
        os.environ.clear()
        os.environ.update(environment, DJANGO_SETTINGS_MODULE="governance.site.settings")
        (folder / "events.jsonl").write_text("".join(json.dumps(each) + "\n" for each in events(options.runs)))
        subprocess.run([*CUSTODY, "ingest", folder / "events.jsonl"], check=True)
        measure(options.rounds)


if __name__ == "__main__":
    main()
