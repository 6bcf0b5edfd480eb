"""Seeded histories that mix every kind of event and often tie in time."""

import random

from tests.support import events as ol

NAMES = [f"t{number}" for number in range(7)]


def random_dataset(rng, name):
    choices = {
        "ownership": lambda: ol.owned_by(rng.choice("abc")) if rng.random() < 0.8 else ol.DELETED,
        "schema": lambda: ol.schema(*rng.sample("xyz", 2)),
        "tags": lambda: {"tags": [{"key": "pii", "value": rng.choice(["true", "false"]), "field": rng.choice("xy")}]},
        "version": lambda: {"datasetVersion": rng.choice("123")},
        "columnLineage": lambda: ol.column_lineage(x=f"{rng.choice(NAMES)}.y", y=f"~{rng.choice(NAMES)}.x"),
        "dataQualityAssertions": lambda: {
            "assertions": [{"assertion": rng.choice("pq"), "success": rng.random() < 0.6}]
        },
        "dataQualityMetrics": lambda: {"rowCount": rng.randrange(3)},
        "lifecycleStateChange": lambda: ol.lifecycle(rng.choice(["OVERWRITE", "OVERWRITE", "ALTER", "DROP"])),
        "datasetType": lambda: {"datasetType": rng.choice(["VIEW", "TABLE", "TABLE"])},
        "dbt_model": lambda: {"config": {"materialized": rng.choice(["table", "incremental"])}},
    }
    return ol.table(name, **{key: make() for key, make in choices.items() if rng.random() < 0.15})


def random_history(seed):
    rng, events = random.Random(seed), []

    def some(most):
        return [random_dataset(rng, name) for name in rng.sample(NAMES, rng.randint(0, most))]

    for number in range(24):
        start, job = rng.randrange(34), f"job{rng.randrange(5)}"
        run_id = f"r{number if rng.random() < 0.95 else 0}"
        options = {
            "job": job,
            "parent": f"r{rng.randrange(30)}" if rng.random() < 0.3 else None,
            "producer": rng.choice(["tool 1.0", "tool 2.0", "other"]),
            "job_facets": ol.STREAMING if rng.random() < 0.08 else {"sql": {"query": rng.choice("ab")}},
        }
        for state in rng.choices(["START", "COMPLETE", "COMPLETE", "COMPLETE", "RUNNING", "FAIL"], k=rng.randint(1, 3)):
            events.append(ol.event(run_id, state, start + rng.randrange(3), some(2), some(2), **options))
    for name in NAMES:
        time, other = rng.randrange(34), rng.choice(NAMES)
        extras = [ol.renamed(time, name, other), ol.job_event(f"job{rng.randrange(6)}", time, some(2), some(2))]
        extras.append(
            ol.dataset_event(
                time,
                ol.table(name, symlinks=ol.symlink(rng.choice([other, "place"]), rng.choice(["TABLE", "LOCATION"]))),
            )
        )
        events += [ol.dataset_event(time, random_dataset(rng, name)), *(each for each in extras if rng.random() < 0.3)]
    return events
