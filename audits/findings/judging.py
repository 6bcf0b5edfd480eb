"""From a chain to its evidence: apply every rule, measure coverage, and abridge."""

from collections import defaultdict
from functools import cache

import msgspec

from audits.evidence.abridging import abridge
from audits.evidence.chain import Chain
from audits.evidence.conclusions import SEVERITIES, Coverage, Evidence, Finding, Fraction, RuleResult
from audits.findings.quality import checkable, checked_versions
from audits.findings.registry import RULES_VERSION, Gap, Rule, rules
from audits.findings.unevaluated import UNEVALUATED
from governance.site.shipped import FIXTURES

MOST_DETAILS = 5


class _Provisions(msgspec.Struct):
    dated: str
    provisions: dict[str, str]
    rules: dict[str, list[str]]


@cache
def _provisions() -> _Provisions:
    return msgspec.json.decode((FIXTURES / "provisions.json").read_bytes(), type=_Provisions)


def judge(chain: Chain) -> Evidence:
    findings: list[Finding] = []
    results: list[RuleResult] = []
    exceptions: set[str] = set()
    for rule in sorted(rules, key=lambda each: (SEVERITIES.index(each.severity), each.name)):
        gaps = list(rule.find(chain))
        findings += _findings(rule, gaps)
        results.append(_result(rule, chain, bool(gaps)))
        exceptions.update(version for gap in gaps for version in gap.versions)
    results += [
        RuleResult(rule=name, title=title, status=status, reason=reason, advice=None, relates_to=())
        for name, title, status, reason in UNEVALUATED
    ]
    order = {each.id: number for number, each in enumerate(chain.datasets)}
    findings.sort(key=lambda each: (SEVERITIES.index(each.severity), each.rule, order.get(each.dataset or "", -1)))
    listed, summaries = (chain, ()) if chain.parameters.full else abridge(chain, exceptions)
    return Evidence(
        **msgspec.structs.asdict(listed),
        summaries=summaries,
        coverage=_coverage(chain),
        findings=tuple(findings),
        rules=tuple(results),
        rules_version=RULES_VERSION,
        provisions_dated=_provisions().dated,
    )


def _findings(rule: Rule, gaps: list[Gap]) -> list[Finding]:
    """One for each dataset, as severe as its worst gap."""
    by_dataset: dict[str | None, list[Gap]] = defaultdict(list)
    for gap in sorted(gaps, key=lambda each: SEVERITIES.index(each.severity or rule.severity)):
        by_dataset[gap.dataset].append(gap)
    return [
        Finding(
            rule=rule.name,
            severity=group[0].severity or rule.severity,
            dataset=dataset,
            count=len(group),
            details=tuple(gap.detail for gap in group[:MOST_DETAILS] if gap.detail),
            entries=tuple(sorted({entry for gap in group for entry in gap.entries})),
        )
        for dataset, group in by_dataset.items()
    ]


def _result(rule: Rule, chain: Chain, raised: bool) -> RuleResult:
    applies = raised or rule.applies(chain)
    cited, doubt = _provisions(), None if raised else rule.doubt(chain)
    return RuleResult(
        rule=rule.name,
        title=rule.title,
        status="raised" if raised else "not evaluated" if doubt else "passed" if applies else "not applicable",
        reason=doubt or (None if applies else "The chain holds nothing that it looks at."),
        advice=rule.advice if raised else None,
        relates_to=tuple(cited.provisions[key] for key in cited.rules[rule.name]),
    )


def _coverage(chain: Chain) -> Coverage:
    def share(cases: list[bool]) -> Fraction:
        return Fraction(part=sum(cases), whole=len(cases))

    checked, reads = checked_versions(chain), (each for each in chain.reads if each.match != "previous")
    figure, starts = chain.subject.figure, {each.dataset for each in chain.subject.starts}
    # The pin of a table behind a view is among the reads.
    pins = [each.status == "pinned" for each in figure.pins if each.dataset in starts] if figure else []
    return Coverage(
        datasets_owned=share([bool(each.owners) for each in chain.datasets]),
        inputs_pinned=share([*pins, *(each.match in ("declared", "pinned") for each in reads)]),
        versions_checked=share([each.id in checked for each in checkable(chain)]),
        columns_traced=share([bool(each.sources) and not each.gaps for each in chain.subject_columns]),
    )
