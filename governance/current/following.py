"""Following new entries: the register's rows are made again, and the datasets that they touch are marked stale."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import msgspec
from django.db.models import Model, Q

from governance.chain.pins import figure_summary
from governance.current import models
from governance.current.rows import indexed
from governance.instants import moment_of
from governance.ledger.bulk import chunks
from governance.lineage.facts import Facts
from governance.lineage.models import DatasetName, EventFact, LinkFact, MentionFact, NoteFact
from governance.lineage.names import Key, Name
from governance.provenance import kinds
from governance.provenance.acts import Hand
from governance.provenance.figures import Figure
from governance.provenance.metrics import MetricHistory
from governance.provenance.models import RegisterFact
from governance.provenance.register import Register, covers
from governance.provenance.wording import count_of, in_words
from governance.text import counted, searchable, shorten, visible

BY_PERSON, BY_FLOW, BY_EVENT = range(3)
"""How urgent a stale name is."""


def mark_stale(keys: Iterable[Key | memoryview], due: int, turn: int) -> None:
    rows = [models.Stale(key=key, due=due, turn=turn) for key in sorted(set(map(bytes, keys)))]
    models.Stale.objects.bulk_create(rows, update_conflicts=True, unique_fields=["key"], update_fields=["due", "turn"])


def follow(start: int, end: int, turn: int) -> None:
    span = Q(entry__gte=start, entry__lt=end)
    mark_stale(MentionFact.objects.filter(span).values_list("name", flat=True).distinct(), BY_EVENT, turn)
    mark_stale(_named_earlier(start, end), BY_EVENT, turn)
    mark_stale(LinkFact.objects.filter(span).values_list("other", flat=True).distinct(), BY_EVENT, turn)
    mark_stale(NoteFact.objects.filter(span).values_list("name", flat=True).distinct(), BY_PERSON, turn)
    models.Job.objects.bulk_create(_new_jobs(start, end))

    changed: dict[str, set[str]] = defaultdict(set)
    for kind, key in RegisterFact.objects.filter(span).values_list("kind", "key"):
        changed[kind].add(key)
    if changed:
        register = Register(end)
        for row in _register_rows(register, changed, start):
            row.save()
        mark_stale(_touched(register, changed, start), BY_FLOW, turn)


def _named_earlier(start: int, end: int) -> Iterator[Key | memoryview]:
    """An event may end a run, or replace a job's declaration, without naming the datasets of the ones before it."""
    new, old = EventFact.objects.filter(entry__gte=start, entry__lt=end), EventFact.objects.filter(entry__lt=start)
    of_runs = old.filter(run__in=new.values("run"))
    of_jobs = old.filter(run=None, job__in=new.filter(run=None).values("job"))
    for events in (of_runs, of_jobs):
        yield from (
            MentionFact.objects.filter(entry__in=events.values("entry")).values_list("name", flat=True).distinct()
        )


def _new_jobs(start: int, end: int) -> Iterator[models.Job]:
    events = EventFact.objects.filter(entry__gte=start, entry__lt=end).values_list("job", "entry")
    named = {job.hex(): entry for job, entry in events if job}
    for key in models.Job.objects.only("id").in_bulk(list(named)):
        del named[key]
    (facts := Facts(end)).load_events(named.values())
    for job in filter(None, (each.job for each in facts.events.values())):
        yield models.Job(
            id=job.key.hex(),
            exact=msgspec.json.encode(job),
            name=visible(job.name),
            namespace=visible(job.namespace),
            namespace_key=visible(job.namespace)[: models.INDEXED_LENGTH],
            order=indexed(job.name),
            search=searchable(" ".join(job)),
        )


def _register_rows(register: Register, changed: dict[str, set[str]], start: int) -> Iterator[Model]:
    for key in changed[kinds.PARTY]:
        party = register.parties[key][-1].value
        texts = {field: visible(getattr(party, field)) for field in ("name", "title", "contact")}
        words = searchable(" ".join([*texts.values(), *party.known_as]))
        yield models.Party(id=key, kind=party.kind, has_left=party.has_left, search=words, **texts)
    for key in changed[kinds.SYSTEM]:
        system = register.systems[key][-1].value
        yield models.System(
            id=key, **{f: visible(getattr(system, f)) for f in ("name", "method", "authority", "country")}
        )
    for key in changed[kinds.OWNER_RULE]:
        latest = register.rules[key][-1]
        rule, since = latest.value, moment_of(latest.since)
        yield models.OwnerRule(
            id=key,
            namespace=visible(rule.namespace),
            name=visible(rule.name),
            role=rule.role,
            party_id=rule.party,
            since=since,
        )
    for key in changed[kinds.METRIC] | changed[kinds.MANIFEST_METRIC]:
        said = [each.value for each in register.metrics.get(key, ())]
        said += [each.value.metric for each in register.manifest_metrics.get(key, ())]
        name = MetricHistory(register, said[0].name).name
        words = " ".join(dict.fromkeys([name, *(each.title for each in said)]))
        yield models.Metric(id=key, exact=name.encode(), name=visible(name), search=searchable(words))
    for key in changed[kinds.FIGURE]:
        yield _figure(register.figures[key][-1].value)
    for key in changed[kinds.REQUESTED] | changed[kinds.SETTLED]:
        yield from _request(register, key)
    for each in register.policies if changed[kinds.POLICY] else ():
        if each.entry >= start:
            policy, (who, _) = each.value, Register(each.entry).name_of(Hand(actor=each.actor))
            when = moment_of(each.recorded_at)
            yield models.PolicyChange(
                each.entry, when, visible(who), policy.second_person, policy.review_days, visible(policy.reason)
            )


def _figure(figure: Figure) -> models.Figure:
    shown = figure_summary(figure)
    listed = ("name", "amount", "metric", "period", "published_on", "published_in")
    texts = {field: visible(getattr(shown, field)) for field in listed}
    words = " ".join([*texts.values(), figure.title, figure.filters, shown.value])
    return models.Figure(id=figure.id, published=figure.time, search=searchable(words), **texts)


def _request(register: Register, key: str) -> Iterator[models.Request]:
    parts, settled = register.request(key)
    if parts:
        first, register = parts[0].value, Register(parts[0].entry)  # names as they were, whenever this is run
        count = sum(count_of(each.value) for each in parts)
        example = f"{first.dataset.name}: {in_words(first.statements[0], register)}"
        more = f"; in all, {counted(count, 'change')} to {counted(len(parts), 'dataset')}"
        yield models.Request(
            id=key,
            asked_at=moment_of(parts[0].recorded_at),
            asked_by=visible(register.name_of(first.by)[0]),
            summary=visible(shorten(example, 300) + more * (count > 1)),
            reason=visible(first.reason),
            status=settled.value.outcome if settled else "waiting",
        )


def _touched(register: Register, changed: dict[str, set[str]], start: int) -> Iterator[Key | memoryview]:
    namings = models.Naming.objects.values_list("key", flat=True)
    for key in changed[kinds.PARTY]:
        known_as = [indexed(each) for each in register.parties[key][-1].value.known_as]
        yield from namings.filter(dataset__holdings__party=key)
        for chunk in chunks(known_as):
            yield from namings.filter(dataset__holdings__claimed__in=chunk)
    if rules := [register.rules[key][-1].value for key in changed[kinds.OWNER_RULE]]:
        decode = msgspec.json.Decoder(Name).decode
        for name_key, text in DatasetName.objects.values_list("key", "text"):
            if any(covers(rule, decode(text)) for rule in rules):
                yield name_key
    if changed[kinds.POLICY] and register.policy.tags != Register(start).policy.tags:
        yield from namings
