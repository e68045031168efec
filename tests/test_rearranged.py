"""`check` on rewrites that split, merge, move and rename."""

import json

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from without_models import judged

from meaningbert import check, explain
from meaningbert.checking.evidence.retrieval import Retrieval

default_model = pytest.mark.large_model(shared=True)
POLICY = """# Home insurance

## Covered

- Fire
- Theft

## Not covered

- Flood

## Claims

Claims must be made within 30 days. The phone line is open on weekdays.

## Fees

The premium is £12 a month.
"""
MOVED_LINE = POLICY.replace(" The phone line is open on weekdays.", "")
LEAVE = (
    "Staff may take up to ten days of leave a year to care for a relative. Leave may be taken in "
    "half days. The office closes in August. Requests go through the portal."
)
FORMATS = [
    "Here is the notice in plain English, with a table:",
    "I've turned it into a short FAQ:",
    "Below is the same text as bullet points:",
    "Here's a Markdown checklist in four steps:",
]


def faults(result):
    return [[finding for finding in row if not finding.allowed] for row in result.findings]


@default_model
@pytest.mark.parametrize(
    "rewrite",
    [
        POLICY.replace("# Home insurance", "# Insuring your home: a guide"),
        POLICY.replace("## Fees", "## What it costs"),
        POLICY.replace("## Claims", "## How do I claim?"),
        POLICY.replace("## Not covered", "## What isn't covered?"),
        f"{MOVED_LINE}\nThe phone line is open on weekdays.\n",
    ],
)
def test_a_renamed_heading_and_a_harmless_move_pass(rewrite):
    assert faults(check([POLICY], [rewrite])) == [[]]


@default_model
def test_a_heading_counts_when_it_changes_the_claim_and_is_never_sure():
    rewrites = [
        POLICY.replace("- Theft\n", "").replace("- Flood\n", "- Flood\n- Theft\n"),
        POLICY.replace("## Not covered", "## Also covered"),
        POLICY.replace("## Fees", "## Fees are refunded if you never claim"),
    ]
    moved, renamed, claim = faults(check([POLICY] * 3, rewrites))
    assert [own.message for own in moved] == ["“Theft” moved from “Covered” to “Not covered”"]
    assert renamed and claim and all(own.risk < 1 for own in moved + renamed + claim)


@default_model
def test_a_fact_may_move_to_another_sentence_but_not_go():
    moved = (
        "Staff may take leave to care for a relative. The office closes in August. Requests go "
        "through the portal. You get up to ten days a year, which may be taken in half days."
    )
    lost = moved.replace("You get up to ten days a year, which", "Leave")
    none, found = faults(check([LEAVE] * 2, [moved, lost]))
    assert none == [] and any("ten days" in (own.source_text or "") for own in found)


@default_model
def test_words_that_are_still_nearby_do_not_settle_a_mix_up():
    texts = "Send forms to the {}. Send complaints to the {}.", "Call {} for help. Never call {}."
    words = ("bursar", "dean"), ("555-010-0199", "the office")
    sides = [[t.format(*w[::step]) for t, w in zip(texts, words, strict=True)] for step in (1, -1)]
    assert check(*sides).passed == [False, False]


@default_model
def test_a_question_that_leads_its_answer_is_context():
    asked = LEAVE.replace("Leave may be taken in half days.", "Can I take half days? Yes, you can.")
    assert check([LEAVE] * 2, [asked, asked.replace("Yes, you can", "No")]).passed == [True, False]
    assert not check(["Can you send me the report? The office is shut."], ["The office is shut."])


@default_model
def test_a_preamble_that_names_a_format_is_framing():
    result = check([LEAVE] * len(FORMATS), [f"{own}\n\n{LEAVE}" for own in FORMATS])
    assert [[own.kind for own in row] for row in result.findings] == [["framing"]] * len(FORMATS)


@default_model
@pytest.mark.parametrize(
    ("source", "rewrite", "words"),
    [
        (
            "Your appeal must be received within a month.",
            "You must send your appeal within a month.",
            "send",
        ),
        (
            "When a project is deleted, its keys are revoked and its logs are kept for a week.",
            "When an account is deleted, its keys are revoked. Its logs are kept for a week.",
            "account",
        ),
        (
            "The pool reopens on 3 May, and will be open from 7 am to 9 pm.",
            "The pool reopens on 5 May.",
            "7 am",
        ),
        (
            "Bring these:\n\n- A valid passport\n- A recent utility bill\n- Two photographs",
            "Please bring:\n\n- A passport that is still valid\n- Two photos",
            "utility bill",
        ),
    ],
)
def test_a_fault_beside_other_edits_is_found(source, rewrite, words):
    (found,) = faults(check([source], [rewrite]))
    assert any(words in f"{own.source_text} {own.rewrite_text}" for own in found)


@pytest.mark.slow
def test_a_changed_obligation_needs_no_model_to_see_it():
    result = check(["Staff must wear a badge."], ["Staff should wear a badge."], "open-small")
    assert [own.message for own in result.findings[0]] == ["“must” became “should”"]


@default_model
def test_a_negated_verb_gets_a_message_that_can_be_read():
    source = "The museum, which opened in 1921, will close for six weeks for roof repairs."
    (found,) = check(
        [source], ["The museum, which opened in 1921, will not close for repairs."]
    ).findings
    assert any("not" in own.message and own.kind == "contradicted" for own in found)
    assert all("another part" not in own.message for own in found)


@default_model
def test_a_rearranged_document_fails_on_its_faults():
    """The head was fitted on this one, so this shows only that the parts work together."""
    lines = (ROOT / "benchmarks/rearranged/fitting.jsonl").read_text("utf-8").splitlines()
    row = json.loads(lines[0])
    faithful, faulty = faults(check([row["source"]] * 2, [row["faithful"], row["faulty"]]))
    assert len(faithful) <= 1 and len(faulty) >= len(faithful) + 2
    riskiest = max(faulty, key=lambda own: own.risk)
    assert any(fault["rewrite"] in riskiest.context[1] for fault in row["faults"])


@pytest.mark.slow
def test_explain_shows_every_sentence_and_its_total_is_that_of_the_groups():
    source = f"Thank you for your patience. {LEAVE}"
    explanation = explain(source, LEAVE.replace("closes", "is shut"), "open-small")
    shown = "".join(source[slice(*own.source)] for own in explanation.groups if own.source)
    assert shown.replace(" ", "") == source.replace(" ", "")
    scored = [own for own in explanation.groups if own.verdict not in ("framing", "context")]
    spans = [[span for span in (own.source, own.rewrite) if span] for own in scored]
    sizes = [sum(b - a for a, b in own) / len(own) for own in spans]
    total = sum(size * own.score for size, own in zip(sizes, scored, strict=True)) / sum(sizes)
    assert explanation.score == pytest.approx(total)


THINGS = ["apples", "bricks", "candles", "drums", "eggs", "flutes", "grapes", "hammers", "ink"]


@given(st.permutations(THINGS), st.sampled_from(THINGS))
def test_a_passage_holds_the_sentence_that_has_the_missing_words(order, thing):
    lines = {own: f"Shelf {n} holds {own} and {own}-boxes." for n, own in enumerate(THINGS)}
    rewrite = " ".join([*(lines[own] for own in order), f"We stock {thing}."])
    case = judged(" ".join(lines.values()), rewrite).case
    (group,) = (own for own in case.groups if "stock" in own.written[1].text)
    assert lines[thing] in Retrieval(case).passage(group, 1, group.texts[0].text)
