"""A side that is not English, on which the models' opinion means little."""

from collections.abc import Iterator

from ...text.language import foreign_language
from ..evidence.case import Case, on_side
from ..findings import Finding

KINDS = {"language": "not English"}


def find(case: Case) -> Iterator[Finding]:
    if all(sentence.copy for side in case.sentences for sentence in side):
        return  # no model was asked
    for side, name in enumerate(("source", "rewrite")):
        prose = [own.passage for own in case.sentences[side][:60] if own.block.kind != "code"]
        words = (own.replacing((span, "") for span in own.verbatim_spans()).text for own in prose)
        if code := foreign_language(" ".join(words)):
            message = f"The {name} is not in English: it looks like {code!r}"
            yield case.finding("language", message, on_side(side, case.whole(side)))
