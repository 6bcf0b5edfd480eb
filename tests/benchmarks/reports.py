"""How long a sealed PDF takes, as a whole process, for a small chain and a large one.

    python -m tests.benchmarks.reports [--rounds N] [--postgresql URL] [--keep FOLDER]

It exits 1 if a median misses its target.
"""

import argparse
import json
import random
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.ingest import measure
from tests.support.databases import scratch_database
from tests.support.events import column_lineage, owned_by, run, schema, table
from tests.support.pdfs import attached, pages_of
from tests.support.processes import clean_environment

CHAINS = ((50, 3.0), (1000, 30.0))
"""Datasets, and the target in seconds."""

MEGABYTES = 1024
NIGHTS = 10
COLUMNS = ("id", "day", "region", "status", "amount", "tax", "channel", "email")
SUBJECT = "gold.table_0000"


def name(number, count):
    layer = ("gold", "silver", "bronze", "source")[sum(number * 27 >= count * each for each in (1, 3, 9))]
    return f"{layer}.table_{number:04}"


def events(count, seed=1):
    """A tree with three inputs to a job, and one more at random. Each night adds to every table."""
    rng, inputs = random.Random(seed), {}
    for number in range(count):
        below = [each for each in range(3 * number + 1, 3 * number + 4) if each < count]
        inputs[number] = sorted({*below, rng.randrange(below[0], count)}) if below else []
    for night in range(NIGHTS):
        for number in reversed(range(count)):
            sources = [name(each, count) for each in inputs[number]]
            facets = {"schema": schema(*COLUMNS), "ownership": owned_by(f"team-{number % 20}@example.com")}
            if sources:
                lineage = {column: f"{sources[i % len(sources)]}.{column}" for i, column in enumerate(COLUMNS)}
                facets["columnLineage"] = column_lineage(**lineage)
            own, time = name(number, count), 24 * night + 20 * (count - number) / count
            code = {"sourceCodeLocation": {"type": "git", "url": "https://git.example.com/etl", "version": f"c{night}"}}
            yield from run(
                f"{night}-{number}",
                time,
                [*sources, own] if night else sources,
                table(own, **facets),
                job=f"build_{number}",
                job_facets=code,
                end=time + 10 / count,
            )


def timed(count, options):
    with tempfile.TemporaryDirectory() as folder, scratch_database(options.postgresql) as url:
        environment = clean_environment(CUSTODY_HOME=Path(folder, "home"), DATABASE_URL=url)
        file, report = Path(folder, "events.jsonl"), Path(folder, "report.pdf")
        file.write_text("".join(json.dumps(each) + "\n" for each in events(count)))
        measure(environment, "ingest", file)
        rounds = [measure(environment, "report", SUBJECT, "-o", report) for _ in range(options.rounds)]
        evidence = attached(report, "evidence.json")
        versions = len(evidence["versions"]) + sum(each["count"] for each in evidence["summaries"])
        if (len(evidence["datasets"]), versions) != (count, count * NIGHTS):
            sys.exit(f"The chain has {len(evidence['datasets'])} datasets and {versions} versions.")
        size = f"{len(pages_of(report))} pages, {report.stat().st_size / 2**20:.1f} MB"
        if options.keep:
            shutil.copytree(folder, options.keep / str(count))
    return *(statistics.median(each[column] for each in rounds) for column in (0, 1)), size


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--postgresql", metavar="URL")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="copy the homes and reports there")
    options, missed = parser.parse_args(), False
    for count, target in CHAINS:
        seconds, memory, size = timed(count, options)
        chain = f"{count:,} datasets, {count * NIGHTS:,} versions"
        print(f"{chain}: {seconds:.2f} s (target {target:g}), {memory:.0f} MB; {size}")
        missed |= seconds >= target or memory >= MEGABYTES
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
