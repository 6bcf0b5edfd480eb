"""How fast the lineage and impact pages and the PDF's diagram are on a large graph."""

import argparse
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tests.benchmarks.lists import signed_in
from tests.support.events import column_lineage, event, replacing, schema
from tests.support.processes import CUSTODY, clean_environment

LAYERS = ["source", "bronze", "silver", "gold", "mart"]


def events(count):
    """Five equal layers, where a table reads three of the layer before, and `summary` reads all of the last.

    Apart from them, as many jobs as a layer has tables read `calendar`.
    """
    chance, width = random.Random(1), count // len(LAYERS)
    for depth, layer in enumerate(LAYERS[1:]):
        for number in range(width):
            inputs = [f"{LAYERS[depth]}.t{each}" for each in {number, chance.randrange(width), chance.randrange(width)}]
            lineage = column_lineage(amount="x.amount")
            lineage["fields"]["amount"]["inputFields"][0]["name"] = inputs[0]
            output = replacing(f"{layer}.t{number}", schema=schema("amount"), columnLineage=lineage)
            yield event(f"{layer}-{number}", "COMPLETE", depth, inputs, output, job=output["name"])
    for number in range(width):
        yield event(f"extract-{number}", "COMPLETE", 9, "calendar", f"extract.t{number}", job=f"extract.t{number}")
    yield event("summary", "COMPLETE", 9, [f"mart.t{each}" for each in range(width)], "summary")


def median(label, work, rounds=3):
    """Of the processor's time, which other work on the machine disturbs least."""
    times = []
    for _ in range(rounds):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    print(f"{label}: {statistics.median(times):.2f} s", flush=True)


def measure():
    import django

    django.setup()
    from audits.assembly.evidence import evidence_for
    from audits.render.pdf.diagram import diagram
    from audits.render.pdf.fonts import Fonts
    from audits.render.pdf.sheet import Sheet
    from audits.tracing.questions import About, answer

    client = signed_in("olga", "officer").client

    def fetch(path):
        assert client.get(path).status_code == 200

    for path in (
        "/lineage/?subject=silver.t7",
        "/lineage/?subject=summary",
        "/lineage/?subject=calendar",
        "/lineage/?subject=silver.t7&column=amount",
        "/impact/?subject=source.t7",
        "/impact/?subject=bronze.t7&version=bronze-7",
    ):
        median(path, lambda path=path: fetch(path))
    evidence = answer(
        About("dataset", "summary"), lambda *each: evidence_for(*each, limit=10**5, since=None, full=False)
    )
    sheet = Sheet(evidence, None, Fonts(()), 503)
    median(f"laying out the diagram of {len(evidence.datasets):,} datasets", lambda: list(diagram(sheet)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", type=int, default=5000)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "events.jsonl")
        file.write_text("".join(json.dumps(each) + "\n" for each in events(parser.parse_args().datasets)))
        os.environ.update(
            clean_environment(CUSTODY_HOME=Path(folder, "home")), DJANGO_SETTINGS_MODULE="governance.site.settings"
        )
        subprocess.run([*CUSTODY, "ingest", file], check=True, capture_output=True)
        measure()


if __name__ == "__main__":
    main()
