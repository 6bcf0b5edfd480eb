"""The answer to "what changed?", and a pipeline to ask it of. Day N is the Nth of March 2026."""

import json

from tests.support.events import replacing, run


class Changes(dict):
    def of(self, name):
        """A dataset's part; with None, that of the figures and the metric."""
        (found,) = [each for each in self["datasets"] if each["name"] == name] if name else [self["subject"]]
        return found

    def differences(self, name, *aspects):
        return [
            (each["aspect"], each["kind"], each["item"], each["before"]["value"], each["after"]["value"])
            for each in self.of(name)["differences"]
            if each["aspect"] in aspects or not aspects
        ]

    def one(self, name, aspect):
        (found,) = [each for each in self.of(name)["differences"] if each["aspect"] == aspect]
        return found

    def unchanged(self, name):
        return {each["aspect"] for each in self.of(name)["unchanged"]}

    def unknown(self, name):
        return set(self.of(name)["unknown"])


def day(number):
    return f"2026-03-{number:02}"


def changes(home, *arguments):
    return Changes(json.loads(home.run("changes", *arguments, "--json").out))


def between(home, subject, first, last, *options):
    return changes(home, subject, "--from", day(first), "--to", day(last), *options)


def build(job, number, inputs, output, *, at=2, rows=None, commit=None, sql=None, **facets):
    """The job rebuilds its output on that day, `at` that hour."""
    counts = {"outputFacets": {"outputStatistics": {"rowCount": rows}}} if rows is not None else {}
    code = {"sourceCodeLocation": {"type": "git", "version": commit}} if commit else {}
    code |= {"sql": {"query": sql}} if sql else {}
    return run(f"{job}{number}", 24 * (number - 1) + at, inputs, replacing(output, **facets) | counts, job_facets=code)


def repeating_join(orders="orders"):
    """The commit of day 3 joins orders to their payments, of which some have two. Two more commits follow."""
    days = [(100, 100, "a1a1"), (110, 110, "b2b2"), (120, 150, "c3c3"), (128, 160, "d4d4"), (140, 175, "e5e5")]
    events = []
    for number, (loaded, joined, commit) in enumerate(days, 1):
        sql = "select * from orders" + " join payments using (id)" * (number >= 3)
        events += build("load", number, "shop", orders, at=1, rows=loaded, commit="0f0f")
        events += build("join", number, [orders], "silver", rows=joined, commit=commit, sql=sql)
        events += build("sum", number, "silver", "gold", at=3, rows=5, commit="9e9e")
    return events
