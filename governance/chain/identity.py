"""Which names are one dataset: symlinks and people's aliases at any date, and renames from their date on."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from governance.chain.datasets import EVER, Dataset, Rename, Tenure, Verdict
from governance.chain.tenures import Tenures
from governance.instants import Instant
from governance.lineage.facts import Facts
from governance.lineage.names import Key
from governance.lineage.runs import Runs
from governance.lineage.statements import VERDICTS, Link, LinkKind


class _Symlink(NamedTuple):
    table: Tenure
    location: Tenure


class _Sets:
    """Disjoint sets, each known by its least member."""

    def __init__(self) -> None:
        self._above: dict[Tenure, Tenure] = {}

    def find(self, member: Tenure) -> Tenure:
        path = []
        while member in self._above:
            path.append(member)
            member = self._above[member]
        self._above.update(dict.fromkeys(path, member))
        return member

    def join(self, one: Tenure, other: Tenure) -> None:
        low, high = sorted((self.find(one), self.find(other)))
        if low != high:
            self._above[high] = low

    def would_join(self, one: Tenure, other: Tenure, pairs: Iterable[tuple[Tenure, Tenure]]) -> bool:
        ends = {self.find(one), self.find(other)}
        return len(ends) == 2 and any({self.find(a), self.find(b)} == ends for a, b in pairs)


class Identity:
    def __init__(self, facts: Facts, runs: Runs) -> None:
        self._facts, self._runs = facts, runs
        self._loaded: set[Key] = set()
        self.tenures = Tenures(facts)
        self._datasets: dict[Tenure, Dataset] = {}

    def dataset(self, tenure: Tenure) -> Dataset:
        if tenure not in self._datasets:
            self._datasets[tenure] = Dataset({tenure: self._facts.names[tenure.key]})
        return self._datasets[tenure]

    def load(self, keys: Iterable[Key]) -> None:
        """Work out the identity of these names, and of all that links lead to."""
        fresh: set[Key] = set()
        links: set[Link] = set()
        level = set(keys) - self._loaded
        while level:
            fresh |= level
            self._facts.load_links(level)
            found = {link for key in level for link in self._facts.links[key]}
            links |= found
            level = {key for link in found for key in (link.name, link.other)} - fresh
        self._facts.load_names(fresh)
        self._loaded |= fresh
        if links:
            ordered = sorted(links, key=lambda link: (link.time, link.name, link.other, link.run or (), link.entry))
            self._connect(self._dated_renames(ordered), _standing_symlinks(ordered), _standing_verdicts(links))

    def _dated_renames(self, links: list[Link]) -> list[Link]:
        """A run's rename happens when the run completes, or never."""
        renames = [link for link in links if link.kind == LinkKind.RENAMED_FROM]
        self._runs.load(link.run.run_id for link in renames if link.run)
        dated = (
            link._replace(time=self._runs[link.run].until) if link.run else link
            for link in renames
            if not link.run or self._runs[link.run].state == "COMPLETE"
        )
        return sorted(dated, key=lambda link: link.time)

    def _connect(self, rename_links: list[Link], symlink_links: list[Link], verdicts: list[Link]) -> None:
        renames = self._renames(self.tenures.divide(rename_links, symlink_links))
        datasets, tables = _Sets(), _Sets()
        for rename in renames:
            datasets.join(rename.old, rename.new)

        symlinks: dict[_Symlink, int] = {}
        sent: set[Tenure] = {tenure for rename in renames for tenure in (rename.old, rename.new)}
        for link in symlink_links:
            own, other = self.tenures.ends_of(link)
            sent.add(own)
            pair = _Symlink(own, other) if link.kind == LinkKind.TO_LOCATION else _Symlink(other, own)
            symlinks.setdefault(pair, link.entry)

        apart: list[tuple[Tenure, Tenure]] = []

        def join(one: Tenure, other: Tenure) -> None:
            if not datasets.would_join(one, other, apart):
                datasets.join(one, other)
                tables.join(one, other)

        for link in verdicts:  # latest first, so that of two which can't both hold, the later does
            sent.update(ends := self.tenures.ends_of(link))
            if link.kind == LinkKind.SAME:
                join(*ends)
            else:
                apart.append(ends)
        undisputed = [pair for pair in symlinks if pair not in apart and pair[::-1] not in apart]
        contested = self._contested(undisputed, datasets) | _between(undisputed, apart)
        for table, location in undisputed:
            if location not in contested:
                join(table, location)

        members: dict[Tenure, list[Tenure]] = defaultdict(list)
        for tenure in sorted(sent | {tenure for pair in symlinks for tenure in pair}):
            members[datasets.find(tenure)].append(tenure)
        renames_of: dict[Tenure, list[Rename]] = defaultdict(list)
        for rename in renames:
            renames_of[datasets.find(rename.old)].append(rename)
        names = self._facts.names
        # A topic is better known by its own name than by the table that one Flink job lays over it.
        locations = {pair.location for pair in symlinks if not names[pair.location.key].namespace.startswith("kafka")}
        for root, tenures in members.items():
            dataset = Dataset(
                names={each: names[each.key] for each in tenures},
                table={each: tables.find(each) for each in tenures},
                renames=renames_of[root],
                demerits={each: (each in locations, each not in sent) for each in tenures},
                entries={entry for rename in renames_of[root] for entry in rename.entries},
            )
            self._datasets.update(dict.fromkeys(tenures, dataset))
        claims: dict[Tenure, dict[Dataset, int]] = defaultdict(dict)
        for (table, location), entry in symlinks.items():
            claims[location].setdefault(self._datasets[table], entry)
        for table, location in symlinks:
            # One rival's claim shows that a location is contested, and there may be thousands.
            rivals = (entry for dataset, entry in claims[location].items() if dataset is not self._datasets[table])
            self._datasets[table].entries.update(islice(rivals, int(location in contested)))
        for (table, location), entry in symlinks.items():
            for one, other in ((table, location), (location, table)):
                self._datasets[one].entries.add(entry)
                if self._datasets[one] is not self._datasets[other]:
                    self._datasets[one].rivals.append(names[other.key])
        for link in verdicts:
            ends, same = self.tenures.ends_of(link), link.kind == LinkKind.SAME
            for one, other in (ends, ends[::-1]):
                dataset = self._datasets[one]
                dataset.entries.add(link.entry)
                dataset.verdicts.append(Verdict(names[one.key], names[other.key], same, link.entry))

    def _renames(self, links: list[Link]) -> list[Rename]:
        found: dict[tuple[Instant, Tenure, Tenure], Rename] = {}
        for link in links:
            new, old = self.tenures.ends_of(link)
            entries = tuple(self._runs[link.run].entries) if link.run else (link.entry,)
            found.setdefault((link.time, old, new), Rename(link.time, old, new, link.run, entries))
        return [found[key] for key in sorted(found)]

    def _contested(self, symlinks: Iterable[_Symlink], renamed: _Sets) -> set[Tenure]:
        """The locations that two tables of one namespace claim."""
        claimants: dict[tuple[Tenure, str], set[Tenure]] = defaultdict(set)
        for table, location in symlinks:
            claimants[location, self._facts.names[table.key].namespace].add(renamed.find(table))
        return {location for (location, _), tables in claimants.items() if len(tables) > 1}


def _between(symlinks: list[_Symlink], apart: list[tuple[Tenure, Tenure]]) -> set[Tenure]:
    """The locations of both of two tables that a person keeps apart. We can't tell whose they are."""
    locations: dict[Tenure, set[Tenure]] = defaultdict(set)
    for table, location in symlinks if apart else ():
        locations[table].add(location)
    return {each for one, other in apart for each in locations[one] & locations[other]}


def _standing_verdicts(links: Iterable[Link]) -> list[Link]:
    """Latest first."""
    by_people = sorted((link for link in links if link.kind in VERDICTS), key=lambda link: (link.entry, link.other))
    latest = {frozenset((link.name, link.other)): link for link in by_people}
    standing = (link for link in latest.values() if link.kind != LinkKind.UNDECIDED)
    return sorted(standing, key=lambda link: (-link.entry, link.other))


def _standing_symlinks(in_time_order: list[Link]) -> list[Link]:
    withdrawn = {
        (link.name, link.source): link.time for link in in_time_order if link.kind == LinkKind.SYMLINKS_WITHDRAWN
    }
    return [
        link
        for link in in_time_order
        if link.kind in (LinkKind.TO_TABLE, LinkKind.TO_LOCATION)
        and link.time > withdrawn.get((link.name, link.source), -EVER)
    ]
