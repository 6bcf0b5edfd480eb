import json

import pytest

from tests.support.events import checked, dataset_event, event, hour, lifecycle, owned_by, run, schema, symlink, table
from tests.support.office import Caller, tags

LAB = "s3://lab"
SQL = {"sql": {"query": "create table gold as select c from silver"}}


def in_lab(sent):
    return sent | {"job": sent["job"] | {"namespace": "lab"}}


@pytest.fixture
def send(home):
    home.ingest(
        run("clean1", 1, "raw", table("silver", schema=schema("c"))),
        run("sum1", 2, "silver", table("gold", schema=schema("c"))),
    )
    limits = ("--job-namespace=lab", "--dataset-namespace=s3://lab*")
    lab = Caller(home.run("token", "create", "lab", "--scope=ingest", *limits).out.strip())
    return lambda sent: lab.call("POST", "lineage", json.dumps(sent), 201)


def test_nothing_that_a_token_claims_outside_its_namespaces_changes_a_chain(home, send):
    def chain():
        evidence = home.evidence("gold", "--at", hour(50))
        return {key: evidence[key] for key in ("datasets", "edges", "versions", "runs", "checks", "column_hops")}

    failing = {"test": {"tests": [{"name": "unique", "status": "fail"}]}}
    before = chain()
    for what, sent in {
        "write": in_lab(event("w1", "COMPLETE", 1.5, table("x", LAB), "silver")),
        "foreign job": event("sum1", "FAIL", 3, table("x", LAB), table("y", LAB)),
        "owner": dataset_event(3, table("gold", ownership=owned_by("mallory"))),
        "reader's owner": in_lab(event("r1", "COMPLETE", 3, table("gold", ownership=owned_by("mallory")))),
        "tag": dataset_event(3, table("silver", tags=tags("pii", "c"))),
        "symlink from": dataset_event(3, table("gold", symlinks=symlink("x", namespace=LAB))),
        "symlink to": dataset_event(3, table("x", LAB, symlinks=symlink("gold"))),
        "rename": dataset_event(1.5, table("z", LAB, lifecycleStateChange=lifecycle("RENAME", "silver"))),
        "assertion": in_lab(event("t1", "COMPLETE", 3, checked("gold", ("unique", False)))),
        "test": in_lab(event("t2", "COMPLETE", 3, "gold", facets=failing)),
        "child's SQL": in_lab(event("q1", "COMPLETE", 2.1, parent="sum1", job_facets=SQL)),
        "child's write": in_lab(event("q2", "COMPLETE", 2.1, table("x", LAB), "gold", parent="sum1")),
    }.items():
        send(sent)
        assert chain() == before, what
    home.ingest(event("q3", "COMPLETE", 2.1, parent="sum1", job_facets=SQL))
    assert chain()["column_hops"] != before["column_hops"]


def test_its_foreign_tags_are_suggestions_and_its_own_claims_count(home, send, officer):
    send(in_lab(event("w1", "COMPLETE", 3, table("gold", tags=tags("pii", "c")), table("x", LAB))))
    ((dataset, column, reason),) = officer.items("suggestions", "dataset", "column", "reason")
    assert (dataset["name"], column, "token doesn't cover" in reason) == ("gold", "c", True)
    assert home.evidence("x").runs == ["clean1", "sum1", "w1"]
