"""The jobs that wrote a dataset, and their code."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from audits.comparison.pairs import cited, pair
from audits.comparison.rows import has_risen, ratios_of
from audits.comparison.sides import Meanwhile, State, Work
from audits.comparison.values import Comparison, Told, Turn
from governance.provenance.values import Basis


def jobs(before: State, after: State) -> Iterator[Comparison]:
    was, now = ({each.job: each for each in side.work if each.job} for side in (before, after))
    has_namesakes = len({job.name for job in was | now}) < len(was | now)

    def told(side: State) -> Told:
        work = {each.job: each for each in side.work if each.job}
        names = sorted(job.name + f" ({job.namespace})" * has_namesakes for job in work)
        basis: Basis = "reported" if any(each.run_id for each in work.values()) else "declared"
        entries = cited(each.entries for each in work.values())
        return Told(value=", ".join(names), basis=basis, entries=entries) if names else Told()

    yield pair("job", told(before), told(after), sure=all(each.run_id for each in (*was.values(), *now.values())))


def code(before: State, after: State, meanwhile: Meanwhile) -> Iterator[Comparison]:
    pairs = work_pairs(before, after)
    if not pairs:
        was, now = (side.work[-1].code if side.work else Told() for side in (before, after))
        yield from (pair("code", was, now), Comparison(aspect="sql", kind="unknown"))
    for old, new in pairs:
        first, last = sorted((old, new), key=lambda each: each.position)
        between = (each for each in meanwhile.work if first.position < each.position <= last.position)
        trail = [first, *(each for each in between if each.job in (old.job, new.job))]
        item = new.job.name if new.job and len(pairs) > 1 else None
        # One declaration doesn't tell of two runs' SQL.
        is_told_twice = old.sql.entries != new.sql.entries or (old.run_id, old.position) == (new.run_id, new.position)
        for found, turns in (
            (pair("code", old.code, new.code, item=item), _turns(trail, lambda each: each.code)),
            (pair("sql", old.sql, new.sql, item=item, sure=is_told_twice), _turns(trail, lambda each: each.sql)),
        ):
            yield _with_turns(found, tuple(turns), is_backwards=first is not old)


def work_pairs(before: State, after: State) -> list[tuple[Work, Work]]:
    """Each job with itself, and a job that is new with the last one before it."""
    earlier = {each.job: each for each in before.work}
    pairs = [(earlier[each.job], each) for each in after.work if each.job in earlier]
    if before.work and after.work and after.work[-1].job not in earlier:
        pairs.append((before.work[-1], after.work[-1]))
    return pairs


def _with_turns(found: Comparison, turns: tuple[Turn, ...], *, is_backwards: bool) -> Comparison:
    if not turns:
        return found
    found = replace(found, stands_out=found.aspect == "code" and any(each.stands_out for each in turns))
    if found.kind == "unchanged":
        return replace(found, kind="changed", turns=turns, note="The same at both ends, but not in between.")
    return replace(found, turns=turns, note="The second side uses the earlier run." if is_backwards else None)


def _turns(trail: Sequence[Work], told: Callable[[Work], Told]) -> Iterator[Turn]:
    last = told(trail[0]).value
    untold = int(last is None)
    for previous, each in pairwise(trail):
        value = told(each).value
        if value and value != last and each.run_id and each.job:
            was, now = ratios_of(previous, each)
            yield Turn(
                value=value,
                run_id=each.run_id,
                job=each.job,
                time=each.time,
                untold_before=untold,
                ratio_before=was,
                ratio=now,
                stands_out=has_risen(was, now, in_one_run=True),
                entries=cited((told(each).entries, each.entries)),
            )
        last, untold = (value, 0) if value else (last, untold + 1)
