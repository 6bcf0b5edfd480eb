"""Words that several rules share."""

from audits.evidence.chain import RunRef
from audits.evidence.lookup import LONGEST_NAME
from governance.text import shorten


def quoted(text: str) -> str:
    return f"“{shorten(text, LONGEST_NAME)}”"


def run_of(run: RunRef) -> str:
    return f"run {shorten(run.run_id, 80)} of {quoted(run.job.name)}"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
