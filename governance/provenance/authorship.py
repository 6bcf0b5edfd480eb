"""Who and what a run's producer says was behind it."""

from typing import TypeVar

from governance.lineage.facets import Facet, authorship, execution
from governance.lineage.runs import Run, Runs
from governance.provenance.values import Authorship

T = TypeVar("T")


def authorship_of(run: Run, runs: Runs) -> Authorship:
    """A run takes what it doesn't state from its ancestors, but only from the same tool's.

    Spark names its user once, on the application. An Airflow DAG's commit is not that of the Spark job it starts.
    """
    sources = {said.source for said in run.events}
    family = [run] + [
        each
        for run_id in runs.ancestors(run)
        if len(found := runs.with_id(run_id)) == 1
        for each in found
        if sources & {said.source for said in each.events} and all(map(run.heeds, each.events))
    ]
    entries: set[int] = set()

    def nearest(facet: Facet[T]) -> T | None:
        for each in family:
            if facet in each.facets:
                entries.update(said.entry for said in each.events if facet in said.facets)
                return each.facets.get(facet)
        return None

    code = nearest(authorship.CODE) or authorship.Code("", "", "", "")
    return Authorship(
        user=nearest(authorship.USER),
        job_owners=tuple(sorted({owner.name for owner in nearest(authorship.JOB_OWNERS) or ()})),
        code_version=code.version or None,
        repository=code.repository or None,
        path=code.path or None,
        branch=code.branch or None,
        engine=nearest(execution.ENGINE),
        entries=tuple(sorted(entries)),
    )
