"""Asks every rule about a case, and keeps what the policy wants listed."""

from collections import Counter
from dataclasses import replace

from .evidence.case import Case, quote
from .evidence.places import Places
from .findings import Finding
from .policy import Policy
from .result import UnreadPart, Verdict
from .rules import RULES


def verdict_on(case: Case, policy: Policy, max_risk: float) -> Verdict:
    """Findings are in the order of the text. What two rules say alike is said once."""
    listed: dict[object, Finding] = {}
    unlisted = 0.0
    for finding in (finding for rule in RULES for finding in rule.find(case)):
        risk, allowed = round(finding.risk, 4), policy.allows(finding.kind)
        if risk > max_risk or risk == 1:
            key = finding.kind, finding.message, finding.words(0), finding.words(1), finding.where
            if key not in listed or listed[key].risk < risk:
                listed[key] = replace(finding, risk=risk, allowed=allowed)
        elif not allowed:
            unlisted = max(unlisted, risk)
    placed = list(map(Places(case).placed, listed.values())) if listed else []
    placed.sort(key=lambda own: own.rewrite or (own.at, own.at))
    return Verdict(tuple(_told_apart(placed)), case.score, unlisted, unread=_unread(case))


def _told_apart(findings: list[Finding]) -> list[Finding]:
    """No two share an id."""
    distinct: dict[str, Finding] = {}
    counts = Counter[str]()
    for finding in findings:
        counts[finding.id] += 1
        if (count := counts[finding.id]) > 1:
            finding = replace(finding, where=(*finding.where, f"finding {count}"))
        distinct[finding.id] = finding
    return list(distinct.values())


def _unread(case: Case) -> tuple[UnreadPart, ...]:
    parts = []
    for state, old, new in case.aside:
        side, own = (1, new) if new else (0, old)
        assert own
        place = case.documents[side].place(max(0, own.at - 1))
        shown = str(place._replace(page=own.page or place.page))
        parts.append(
            UnreadPart(own.kind, state, ("source", "rewrite")[side], shown, quote(own.text))
        )
    return tuple(parts)
