"""When a name stops meaning one dataset and starts meaning the next."""

from bisect import bisect_left, bisect_right
from collections import defaultdict

from governance.chain.datasets import Tenure
from governance.instants import Instant
from governance.lineage.facts import Facts
from governance.lineage.names import Key
from governance.lineage.statements import Link, LinkKind, Mention, RunKey


class Tenures:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._ends: dict[Key, list[Instant]] = {}
        """The last instant of each of a name's tenures."""
        self._arrivals: dict[tuple[Key, RunKey | int], Instant] = {}

    def at(self, key: Key, time: Instant) -> Tenure:
        """At the very moment of a rename, both of its names mean the renamed table."""
        return Tenure(key, bisect_left(self._ends.get(key, ()), time))

    def of(self, mention: Mention, time: Instant) -> Tenure:
        """What is said about a name along with a rename to it is about the renamed table, whenever it was said."""
        return self.at(mention.name, self._arrivals.get((mention.name, mention.run or mention.entry), time))

    def count(self, key: Key) -> int:
        return len(self._ends.get(key, ())) + 1

    def ends_of(self, link: Link) -> tuple[Tenure, Tenure]:
        """The tenures of a link's own name and of its other one."""
        if link.kind == LinkKind.RENAMED_FROM:
            return Tenure(link.name, bisect_right(self._ends[link.name], link.time)), self.at(link.other, link.time)
        time = self._time_of(link)
        return self.at(link.name, time), self.at(link.other, time)

    def divide(self, renames: list[Link], symlinks: list[Link]) -> list[Link]:
        """Take in the links of names not seen before, in time order. Returns the renames that really happened."""
        self._facts.load_mentions(key for link in renames for key in (link.name, link.other))
        renames = self._without_echoes(renames)
        departures: dict[Key, set[Instant]] = defaultdict(set)
        for link in renames:
            departures[link.other].add(link.time)
        ends = defaultdict(set, {key: set(times) for key, times in departures.items()})
        for link in renames:
            # Whatever bore the new name before is another table: dropped, overwritten, or renamed in the same instant.
            is_swap = link.time in departures.get(link.name, ())
            ends[link.name].add(link.time - 1 + is_swap)
            self._arrivals[link.name, link.run or link.entry] = link.time + is_swap
        for key, time in self._ends_by_symlink(
            {key: sorted(times) for key, times in ends.items()}, departures, symlinks
        ):
            ends[key].add(time)
        self._ends.update((key, sorted(times)) for key, times in ends.items())
        return renames

    def _without_echoes(self, renames: list[Link]) -> list[Link]:
        """A catalog may send the same rename again later. It is a new one only if the old name was used in between."""
        uses = {link.other: sorted(each.time for each in self._facts.mentions[link.other]) for link in renames}
        latest: dict[Key, Link] = {}
        kept = []
        for link in renames:
            before, times = latest.get(link.other), uses[link.other]
            is_echo = before and before.name == link.name and before.time < link.time
            if not (before and is_echo and bisect_right(times, before.time) == bisect_right(times, link.time)):
                latest[link.other] = link
                kept.append(link)
        return kept

    def _ends_by_symlink(
        self, ends: dict[Key, list[Instant]], departures: dict[Key, set[Instant]], symlinks: list[Link]
    ) -> list[tuple[Key, Instant]]:
        """Where a name's tenure ends, that of a name linked to it may have to end too."""
        times: dict[tuple[Key, Key, bool], list[Instant]] = defaultdict(list)
        for link in symlinks:
            to_table = link.kind == LinkKind.TO_TABLE
            for name, other, other_is_table in (
                (link.name, link.other, to_table),
                (link.other, link.name, not to_table),
            ):
                if name in ends:
                    times[name, other, other_is_table].append(self._time_of(link))
        found = []
        for (name, other, other_is_table), sent in times.items():
            first, last = min(sent), max(sent)
            # Sent on both sides of the end, the link would tie the two tables together.
            found += [(other, time) for time in ends[name] if first <= time < last]
            # A table's name is freed along with its path. A path, though, often outlasts the table's name.
            if other_is_table and (later := [time for time in departures.get(name, ()) if time >= last]):
                found.append((other, min(later)))
        return found

    def _time_of(self, link: Link) -> Instant:
        return self._arrivals.get((link.name, link.run or link.entry), link.time)
