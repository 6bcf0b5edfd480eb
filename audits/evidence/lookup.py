"""Finding one's way in a chain, and naming its parts for a reader."""

from collections import Counter
from datetime import datetime

from audits.evidence.chain import Chain, Run, Version
from governance.text import shorten_name

LONGEST_NAME = 200


class Lookup:
    def __init__(self, chain: Chain) -> None:
        self.datasets = {each.id: each for each in chain.datasets}
        self._subject = chain.subject
        self.versions = {each.id: each for each in chain.versions}
        self._runs = {(each.run_id, each.job): each for each in chain.runs}
        self._uses = Counter(shorten_name(each.name, LONGEST_NAME) for each in chain.datasets)
        self._full_uses = Counter((shorten_name(each.name, LONGEST_NAME), each.namespace) for each in chain.datasets)

    def name(self, dataset_id: str) -> str:
        """With its namespace, and then its id, where the chain holds another of that name."""
        dataset = self.datasets[dataset_id]
        name = shorten_name(dataset.name, LONGEST_NAME)
        if self._uses[name] == 1:
            return name or "(no name)"
        apart = f", {dataset.id[:6]}" if self._full_uses[name, dataset.namespace] > 1 else ""
        return f"{name} ({shorten_name(dataset.namespace, LONGEST_NAME)}{apart})"

    @property
    def subject_name(self) -> str:
        measure = self._subject.figure or self._subject.metric
        return shorten_name(measure.name, LONGEST_NAME) if measure else self.name(self._subject.dataset)

    def writer(self, version: Version) -> Run | None:
        return self._runs[version.run_id, version.job] if version.run_id and version.job else None


def when(moment: datetime) -> str:
    return f"{moment.date().isoformat()} {moment:%H:%M:%S} UTC"
