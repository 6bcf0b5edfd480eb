"""How fast `custody ingest` is, as a whole process, and what the commands cost on the result.

    python -m tests.benchmarks.ingest [--events N] [--rounds N] [--postgresql URL]

It exits 1 if the median rate is under the target. With --postgresql it makes and drops databases on that server.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks import workload
from tests.support.databases import scratch_database
from tests.support.processes import CUSTODY, clean_environment

TARGET = 2000
JOBS = 1000


def measure(environment, *arguments):
    """Seconds, peak memory in MB, and what it printed."""
    started = time.perf_counter()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([*CUSTODY, *map(str, arguments)], env=environment, text=True, **pipes) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"custody {arguments[0]} failed: {output}")
    return time.perf_counter() - started, usage.ru_maxrss / 1024, output


def one_round(events, count, server):
    with tempfile.TemporaryDirectory() as home, scratch_database(server) as url:
        environment = clean_environment(CUSTODY_HOME=home, DATABASE_URL=url)
        subject = workload.table(JOBS // 10 + min(JOBS, count // 2) - 1)
        measure(environment, "key")  # makes the home and its keys
        results = {
            "ingest": measure(environment, "ingest", events),
            "show": measure(environment, "show", subject),
            "trace": measure(environment, "trace", subject),
            "report": measure(environment, "report", subject, "-o", Path(home) / "report.pdf"),
            "ledger verify": measure(environment, "ledger", "verify"),
            "rebuild": measure(environment, "rebuild"),
        }
    if not results["ingest"][2].startswith(f"{count:,} events stored"):
        sys.exit(f"not every event was stored: {results['ingest'][2]}")
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--events", type=int, default=20_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--postgresql", metavar="URL")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        events = Path(folder) / "events.jsonl"
        with events.open("wb") as file:
            file.writelines(workload.events(options.events, JOBS))
        print(
            f"{options.events:,} events of {events.stat().st_size / options.events:,.0f} bytes, {os.cpu_count()} cores"
        )
        rounds = [one_round(events, options.events, options.postgresql) for _ in range(options.rounds)]
    for name in rounds[0]:
        seconds, memory = (statistics.median(each[name][column] for each in rounds) for column in (0, 1))
        print(f"{name:<14}{seconds:7.2f} s{memory:6.0f} MB")
    chain = {line.split(" (")[0].split()[-1] for line in rounds[0]["trace"][2].splitlines()}
    print(f"The traced and reported chain has {len(chain):,} datasets.")
    rates = sorted(options.events / each["ingest"][0] for each in rounds)
    print(f"Ingest: {statistics.median(rates):,.0f} events/s ({rates[0]:,.0f} to {rates[-1]:,.0f}); target {TARGET:,}.")
    return 0 if statistics.median(rates) >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
