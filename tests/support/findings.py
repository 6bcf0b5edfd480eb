"""The register of findings, as the API shows it."""

import json
from datetime import timedelta

from django.utils import timezone


def day(ahead):
    return (timezone.localdate() + timedelta(ahead)).isoformat()


def listed(home, *options):
    """By rule and name, after an evaluation."""
    found = json.loads(home.run("finding", "list", "--status", "all", "--json", *options).out)
    return {(each["rule"], each["about"]["name"]): each for each in found}


def ask(caller, finding, status=201, **body):
    """The path of the new waiver."""
    body = {"reason": "A manual fix, checked by hand", "until": day(30)} | body
    answer = caller.post(f"findings/{finding}/waivers", status, **body)
    return f"findings/{finding}/waivers/{answer['waivers'][-1]['id']}" if status == 201 else str(answer)


def waive(asker, approver, finding, **body):
    approver.post(f"{(waiver := ask(asker, finding, **body))}/approve")
    return waiver
