"""How long the register takes to evaluate a large chain, and to show it. docs/performance.md gives the method."""

import os
import subprocess
import tempfile
from pathlib import Path

from tests.benchmarks import workload
from tests.benchmarks.lists import signed_in, timed
from tests.support.processes import CUSTODY, clean_environment


def measure():
    import django

    django.setup()
    from audits.register.evaluating import evaluate, evaluate_all
    from audits.register.models import Finding, Subject
    from audits.register.watching import watch
    from governance.access.actors import command_actor
    from governance.current.refreshing import refresh
    from tests.support.pages import visit

    officer = signed_in("officer", "officer")
    watch(command_actor(), workload.table(1099), None)
    timed("the first evaluation", evaluate_all)
    timed("another", lambda: evaluate(Subject.objects.get()))
    print(f"{len(Subject.objects.get().datasets.split())} datasets, {Finding.objects.count()} findings")
    refresh()
    for url in ("/findings/", f"/findings/{Finding.objects.first().id}/"):
        visit(officer, url)
        timed(url, lambda url=url: visit(officer, url))


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        environment = clean_environment(CUSTODY_HOME=folder / "home")
        os.environ.clear()
        os.environ.update(environment, DJANGO_SETTINGS_MODULE="governance.site.settings")
        (folder / "events.jsonl").write_bytes(b"".join(workload.events(20_000)))
        subprocess.run([*CUSTODY, "ingest", folder / "events.jsonl"], check=True)
        measure()


if __name__ == "__main__":
    main()
