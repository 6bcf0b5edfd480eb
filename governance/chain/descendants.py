"""Which later versions hold data of one version. It is the walk, turned round, so it agrees with every report."""

from collections import defaultdict
from collections.abc import Iterable
from enum import IntEnum

from governance.chain.datasets import Dataset
from governance.chain.graph import Graph, Node, Read
from governance.chain.history import Archive
from governance.chain.versions import Write, write_time
from governance.chain.walk import walk_of_writes
from governance.instants import MINUTE
from governance.lineage.statements import Role


class Certainty(IntEnum):
    """A way from the version is as certain as its weakest step."""

    NONE = 0
    POSSIBLE = 1
    """By way of a write that may or may not have replaced what was there."""
    BY_TIME = 2
    NAMED = 3


class Descendants:
    def __init__(self, archive: Archive, dataset: Dataset, write: Write, *, limit: int) -> None:
        self._archive, self._write, self.limit = archive, write, limit
        self.datasets, is_whole = _ever_downstream(archive, dataset, limit)
        """All that any run or declaration ever made from the dataset, and the dataset itself."""
        writes = {
            each: [one for one in archive.history(each).timeline.versions if self._is_in_time(one)]
            for each in self.datasets
        }
        writes[dataset] = list(dict.fromkeys([write, *writes[dataset]]))
        graph = walk_of_writes(archive, writes, self._follows, limit=limit)
        self.truncated = graph.truncated or not is_whole
        self.writes: dict[Write, Certainty] = {write: Certainty.NAMED}
        nodes = self._spread(graph)
        self.writes |= {node.write: each for node, each in nodes.items() if node.write and not node.is_view}
        self.at_cut = {start.dataset: _best(nodes, start.nodes) for start in graph.starts}
        """For whoever reads a dataset at the cut."""

    def in_chain(self, graph: Graph) -> Certainty:
        nodes = self._spread(graph)
        return max((min(_best(nodes, each.nodes), _of_match(each)) for each in graph.starts), default=Certainty.NONE)

    def _is_in_time(self, write: Write) -> bool:
        return write.time <= self._archive.cut.at and not self._is_too_early(write)

    def _is_too_early(self, write: Write) -> bool:
        """Clocks differ by up to a minute."""
        return write.end is not None and write.end < self._write.start - MINUTE

    def _follows(self, node: Node) -> bool:
        return node.dataset in self.datasets and (node.is_view or not node.write or not self._is_too_early(node.write))

    def _spread(self, graph: Graph) -> dict[Node, Certainty]:
        of_write = {node.write: node for node in graph.nodes if node.write and not node.is_view}
        readers: dict[Node, list[tuple[Node, Certainty]]] = defaultdict(list)
        for node in graph.nodes:
            for read in node.reads:
                for source in read.nodes:
                    readers[source].append((node, _of_match(read)))
            if node.write and node.may_remain:
                before = self._archive.history(node.dataset).timeline.previous(node.write)
                if before in of_write:
                    readers[of_write[before]].append((node, Certainty.POSSIBLE))
        found = {node: self.writes[node.write] for node in graph.nodes if node.write and node.write in self.writes}
        queue = list(found)
        for source in queue:
            for node, step in readers[source]:
                if (certainty := min(step, found[source])) > found.get(node, Certainty.NONE):
                    found[node] = certainty
                    queue.append(node)
        return found


def _of_match(read: Read) -> Certainty:
    is_view = any(each.is_view for each in read.nodes)
    return Certainty.NAMED if is_view or read.match in ("pinned", "declared", "previous") else Certainty.BY_TIME


def _best(found: dict[Node, Certainty], nodes: Iterable[Node]) -> Certainty:
    return max((found.get(each, Certainty.NONE) for each in nodes), default=Certainty.NONE)


def _ever_downstream(archive: Archive, subject: Dataset, limit: int) -> tuple[dict[Dataset, None], bool]:
    """It errs towards too many: the walk then tells which input fed which output."""
    found, level, facts = {subject: None}, [subject], archive.facts
    while level and len(found) < limit:
        archive.load(level)
        keys = {tenure.key for dataset in level for tenure in dataset.names}
        reads = [each for key in keys for each in facts.mentions[key] if each.role in (Role.INPUT, Role.CITED)]
        archive.runs.load(each.run.run_id for each in reads if each.run)
        runs = {archive.runs[each.run] for each in reads if each.run}
        times = {said.entry: write_time(run) for run in runs for said in run.events}
        times |= {each.entry: each.time for each in reads if not each.run}
        facts.load_mentions_in(times)
        outputs = [
            (each.name, time)
            for entry, time in sorted(times.items())
            for each in facts.mentions_in[entry]
            if each.role in (Role.OUTPUT, Role.SUBJECT)
        ]
        archive.identity.load(key for key, _ in outputs)
        level = [each for each in dict.fromkeys(archive.dataset(*output) for output in outputs) if each not in found]
        found |= dict.fromkeys(level)
    archive.load(found)
    return found, not level
