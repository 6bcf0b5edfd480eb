"""A small lakehouse with a published figure. Orders go from bronze to silver, which leaves out the cancelled one."""

import json
from datetime import UTC, datetime
from decimal import Decimal

import pyarrow as pa

from tests.support.events import event, table
from tests.support.lakes import NAMESPACE, Lake, rows

ORDERS = [(1, "ada", "paid", "1000.10"), (2, "bo", "paid", "250.25"), (3, "ada", "cancelled", "100.15")]
LOADED = {"label": "Orders loaded", "dataset": "bronze.orders", "sql": "SELECT sum(amount) FROM bronze.orders"}
KEPT = {"label": "Orders kept", "dataset": "silver.orders", "sql": "SELECT sum(amount) FROM silver.orders"}
SUMMED = {"label": "Revenue", "dataset": "gold.revenue", "sql": "SELECT sum(amount) FROM gold.revenue"}
CANCELLED = {"label": "Cancelled orders", "sql": "SELECT -sum(amount) FROM bronze.orders WHERE status = 'cancelled'"}


def orders(listed=ORDERS):
    ids, customers, statuses, amounts = zip(*listed, strict=True)
    money = pa.array(map(Decimal, amounts), pa.decimal128(18, 2))
    return pa.table({"id": ids, "customer": customers, "status": statuses, "amount": money})


def now():
    return datetime.now(UTC).isoformat()


class Quarter:
    def __init__(self, folder):
        self.lake, self.events, self.tables = Lake(folder), [], {}
        self.lake.create("hr.people", rows(1))
        self.write("load1", "erp.orders", "bronze.orders", orders())
        self.refine(1, orders(ORDERS[:2]))

    def refine(self, number, kept, inputs="bronze.orders", **more):
        self.write(f"clean{number}", inputs, "silver.orders", kept, **more)
        total = pa.array([sum(kept["amount"].to_pylist())], pa.decimal128(18, 2))
        self.write(f"sum{number}", "silver.orders", "gold.revenue", pa.table({"amount": total}))

    def write(self, run_id, inputs, output, data, **more):
        """A run that replaces the table's rows."""
        tie = {"snapshot_properties": {"openlineage.run-id": run_id}}
        datasets = [table(each, NAMESPACE) for each in inputs.split()], table(output, NAMESPACE)
        self.events.append(event(run_id, "START", now(), *datasets, **more))
        if output in self.tables:
            self.tables[output].overwrite(data, **tie)
        else:
            self.tables[output] = self.lake.create(output, schema=data.schema)
            self.tables[output].append(data, **tie)
        self.events.append(event(run_id, "COMPLETE", now(), *datasets, **more))

    def tell(self, home):
        home.ingest(self.events)
        home.run("sync")

    def install(self, home, value="1250.35"):
        """With the figure `q1`."""
        self.lake.register(home)
        self.tell(home)
        define(home, "revenue", "gold.revenue")
        publish(home, "q1", value)
        return self


def set_steps(home, *steps, figure="q1", reason="", status=0, **published):
    plan = home.file(json.dumps({"steps": steps, "published": published}), ".json")
    return home.run("reconcile", "set", figure, plan, "--reason", reason, status=status)


def reconciliation(home, figure="q1"):
    return json.loads(home.run("reconcile", "show", figure, "--json").out)["reconciliation"]


def define(home, name, dataset):
    said = ("--definition", "Paid orders", "--unit", "USD", "--dataset", dataset, "--column", "amount")
    home.run("metric", "define", name, *said, "--reason", "Agreed")


def publish(home, name, value, metric="revenue"):
    said = ("--metric", metric, "--value", value, "--period", "2026-Q1", "--published-in", "Weekly report")
    home.run("figure", "pin", name, *said, "--published", now(), "--confirm")
