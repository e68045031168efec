"""Finds the sentences that frame a text and say nothing: preambles, greetings, topic headings."""

import re
from collections.abc import Callable, Sequence

from ...text.word_overlap import FUNCTION_WORDS, stems
from .literals import find_literals
from .names import new_names
from .quantities.reading import find_quantities
from .sentences import Sentence, Sides
from .signs import has_state

# A sentence that has more of its words in the other text is a rewrite of something there.
_MOST_SHARED = 0.6
_LONGEST = 300
# These have capitals, and name only the form of a text.
_FORMS = "english british american faq faqs q markdown html json word"
# A chat may put its preamble and its answer on one line.
_OPENING = re.compile(r"""([^:]{3,120}:)\s+["“]?[A-Z\d]""")


def set_roles(
    pairs: Sequence[Sides], roles_of: Callable[[list[str]], list[str]], protect: Sequence[str]
) -> None:
    """`roles_of` is the learned head. It is asked only about sentences that could be framing."""
    asked = []
    for sides in pairs:
        for own, other in (sides, sides[::-1]):
            other_text = "\n".join(sentence.text for sentence in other)
            known = stems(other_text)
            for sentence in (sentence for sentence in own if not sentence.copy):
                opening = _OPENING.match(sentence.passage.text) if _is_prose(sentence) else None
                parts = [sentence] * (len(own) > 1)
                if opening:
                    parts.append(Sentence(sentence.passage[: opening.end(1)], sentence.block))
                asked += [
                    (part, sentence, own, other_text)
                    for part in parts
                    if _could_frame(part, known, protect)
                ]
    # An item may be a note on what was changed, which only its lead-in shows.
    for is_item in (False, True):
        turn = [item for item in asked if _is_asked_as_item(item[0]) == is_item]
        turn = [item for item in turn if not is_item or _lead_in(item[0]).role == "framing"]
        roles = roles_of([_question(item[0]) for item in turn]) if turn else []
        for (part, whole, own, other_text), role in zip(turn, roles, strict=True):
            if role == "content" or (role == "framing" and _names_something(part, other_text)):
                continue
            if part is not whole and whole.role == "content":
                whole.set(whole.passage[len(part.passage.text) :].stripped())
                own.insert(own.index(whole), part)
            part.role = role
    for source, rewrite in pairs:
        if all(sentence.role != "content" for sentence in source):  # then that is its content
            for sentence in (*source, *rewrite):
                sentence.role = "content"


def _is_prose(sentence: Sentence) -> bool:
    return sentence.block.kind == "paragraph"


def _is_asked_as_item(sentence: Sentence) -> bool:
    return sentence.block.kind == "item"


def _lead_in(item: Sentence) -> Sentence:
    return item.lead_in or item.heading or item


def _could_frame(sentence: Sentence, known: frozenset[str], protect: Sequence[str]) -> bool:
    if len(text := sentence.text) > _LONGEST or has_state(text):
        return False
    if sentence.block.kind in ("row", "code"):
        return False
    words = stems(text) - FUNCTION_WORDS
    is_short = len(words) <= (0 if text.endswith(":") else 2)
    is_rewritten = len(words & known) >= _MOST_SHARED * len(words)
    if is_rewritten and not (sentence.is_heading or is_short or _is_asked_as_item(sentence)):
        return False
    # A preamble may count its own parts, as in "Here it is in three steps:".
    opens = sentence.passage.span is not None and not sentence.passage.span[0] and text[-1] == ":"
    amounts = (q for q in find_quantities(text) if not q.weak and (q.dimension or not opens))
    literals = (own for own in find_literals(sentence.passage, protect) if own.is_certain)
    # A heading may repeat a number of the other text, as "Two-factor sign-in" does.
    return not any(literals) and all(
        sentence.is_heading and stems(q.text) <= known for q in amounts
    )


def _question(sentence: Sentence) -> str:
    if sentence.is_heading and not sentence.text.startswith(("Subject:", "Re:")):
        return f"# {sentence.text}"
    if _is_asked_as_item(sentence):
        return f"{_lead_in(sentence).text.rstrip(':')}: {sentence.text}"
    return sentence.text


def _names_something(sentence: Sentence, other_text: str) -> bool:
    """Titles and addresses have capitals anyway, and there the head tells a name."""
    first_line = sentence.passage.text.partition("\n")[0]
    is_address = len(first_line.split()) <= 5 and first_line[-1] not in ".!?:"
    names = new_names(first_line, f"{other_text} {_FORMS}")
    return not (sentence.is_heading or is_address) and bool(names)
