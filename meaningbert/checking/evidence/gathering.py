"""Matches the sentences of two documents, once, and gathers the evidence on each group."""

from collections.abc import Sequence
from typing import Protocol

from ...documents.document import Document
from ...documents.reading import naming, side_by_side
from ...text.alignment import Alignment, Group, Layout, TokenCounter
from .aside import compare_aside
from .case import Case, Evidence
from .copies import match_copies
from .framing import set_roles
from .literals import compare_literals, is_in, literal_key
from .matching import Matching
from .quantities.changes import compare_quantities
from .reasoning import without_reasoning
from .sentences import divided_to_fit, read_sides
from .signs import compare_signs


class Models(Protocol):
    """All that gathering asks of the models."""

    @property
    def tokenizer(self) -> TokenCounter: ...

    def roles(self, texts: list[str]) -> list[str]: ...

    def align(self, layouts: list[Layout]) -> list[Alignment]: ...

    def give_opinions(self, cases: list[Case]) -> None: ...


def gather(
    pairs: Sequence[tuple[Document, Document]], models: Models, protect: Sequence[str] = ()
) -> list[Case]:
    cases = [_case(*pair) for pair in pairs]
    readable = [case for case in cases if all(case.sentences)]
    set_roles([case.sentences for case in readable], models.roles, protect)
    for case in readable:
        _divide_long_sentences(case, models.tokenizer)
    matchings = {case: Matching(case.sentences) for case in readable}
    layouts = {case: own.layout for case, own in matchings.items() if all(own.layout.texts)}
    alignments = dict(zip(layouts, models.align(list(layouts.values())), strict=True))
    for case, matching in matchings.items():
        alignment = alignments.get(case) or _all_left_out(matching.layout)
        case.groups, case.cut = matching.groups(alignment), alignment.cut
        _compare(case, protect)
    models.give_opinions(readable)
    for case in readable:
        total = sum(group.weight for group in case.groups) or 1
        case.score = round(sum(own.weight / total * own.score for own in case.groups), 10)
    return cases


def _case(source: Document, rewrite: Document) -> Case:
    rewrite, reasoning = without_reasoning(source, rewrite)
    with naming(rewrite.name or "The text"):
        documents = side_by_side(source, rewrite)
        match_copies(sides := read_sides(documents))
    case = Case(documents, sides, reasoning, compare_aside(documents))
    case.score = 100.0 * (not any(sides) and source.format != "string")
    return case


def _divide_long_sentences(case: Case, tokenizer: TokenCounter) -> None:
    wholes = [own.passage.text for side in case.sentences for own in side if own.role == "content"]
    if len(wholes) > 2 or sum(tokenizer.count(wholes)) > tokenizer.room:
        source, rewrite = (
            divided_to_fit(side, tokenizer.count, tokenizer.room // 2) for side in case.sentences
        )
        case.sentences = source, rewrite


def _all_left_out(layout: Layout) -> Alignment:
    spans = enumerate(layout.sentences[0])
    return Alignment(
        [Group(s, None, 0.0, (range(n, n + 1), range(0))) for n, s in spans], 0.0, False
    )


def _compare(case: Case, protect: Sequence[str]) -> None:
    """Fills in the evidence that needs no model."""
    edited = [group for group in case.groups if not group.is_copy]
    for group in edited:
        group.literals = replaced, equal, lost, new = compare_literals(group.texts, protect)
        taken = [a for a, _ in replaced + equal] + lost, [b for _, b in replaced + equal] + new
        group.quantities = compare_quantities(group.texts[0].text, group.texts[1].text, taken)
        for own, spans in zip(taken, zip(*group.quantities.replaced, strict=True), strict=False):
            own += spans
        if all(group.sentences):
            group.signs = compare_signs(group.texts[0].text, group.texts[1].text, taken)
    # A literal can only have arrived where something was rewritten, and where it is new there.
    unmatched = [[_unmatched(group, side) for group in edited] for side in (0, 1)]
    arrived = [{literal_key(text) for own in side for text in own.values()} for side in unmatched]
    for side in (0, 1):
        for group, texts in zip(edited, unmatched[side], strict=True):
            group.arrived_elsewhere |= {
                (side, span)
                for span, text in texts.items()
                if literal_key(text) in arrived[1 - side] or is_in(text, group.around[1 - side])
            }


def _unmatched(group: Evidence, side: int) -> dict[tuple[int, int], str]:
    spans = (group.literals.lost, group.literals.new)[side]
    return {span: group.texts[side].text[slice(*span)] for span in spans}
