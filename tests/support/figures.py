"""A metric on a small chain, and a figure of it. Times are hours after the start of 2026-03-01."""

from tests.support.events import column_lineage, dataset_event, hour, replacing, run, schema, table

REVENUE = ("--dataset", "gold", "--column", "total", "--row-column", "country")


def summed(run_id, time, gold=("total", "country", "orders"), **more):
    """raw feeds gold."""
    lineage = column_lineage(["~raw.status"], total="raw.amount", country="raw.country", orders="raw.id")
    return run(run_id, time, "raw", replacing("gold", schema=schema(*gold), columnLineage=lineage), **more)


def three_loads(home):
    """On 1, 2 and 4 March."""
    raw = dataset_event(-1, table("raw", schema=schema("id", "amount", "country", "status")))
    home.ingest(raw, summed("sum1", 1), summed("sum2", 30), summed("sum3", 80))


def define(home, *options, name="revenue", since="2026-01-01", status=0):
    options = options or ("--definition", "Paid orders.", "--formula", "SUM(total)", "--unit", "USD", *REVENUE)
    return home.run("metric", "define", name, *options, "--since", since, "--reason", "Agreed", status=status)


def pin(home, *options, name="march", status=0):
    """Published between the second load and the third. Later options replace these."""
    usual = ("--metric", "revenue", "--value", "412000.50", "--period", "2026-03-01", "--published", hour(50))
    return home.run("figure", "pin", name, *usual, "--published-in", "Weekly report", *options, status=status)
