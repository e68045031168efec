"""Sets apart what a language model wrote before its answer."""

import re

from ...documents.document import Document
from ...documents.markdown import read_markdown
from ...documents.passages import EMPTY, Passage

_TAG = r"(?:think|thinking|thought|reasoning)>"
_OPENED = re.compile(rf"\s*<{_TAG}.*?(?:</{_TAG}|\Z)", re.DOTALL)
_ANSWER = re.compile(r"\s*<answer>(.*?)(?:</answer>\s*)?", re.DOTALL)


def without_reasoning(source: Document, rewrite: Document) -> tuple[Document, Passage]:
    """Only a tag that opens the text counts, since a text may also speak of one."""
    if rewrite.format not in ("string", "text", "markdown") or _OPENED.match(source.text):
        return rewrite, EMPTY
    text = rewrite.text
    end = found.end() if (found := _OPENED.match(text)) else 0
    answer = None if _ANSWER.fullmatch(source.text) else _ANSWER.fullmatch(text, end)
    if not (end or answer):
        return rewrite, EMPTY
    start, stop = answer.span(1) if answer else (end, len(text))
    document = read_markdown(text[:stop], rewrite.name, rewrite.format, start)
    document.text, document.original = text, rewrite
    return document, Passage.at(text[:end], 0).stripped()


def answer_of(completion: str) -> str:
    """In training, a chat template may have written the opening tag."""
    if found := re.search(f"</{_TAG}", completion) or re.search("<answer>", completion):
        completion = completion[found.end() :]
    elif _OPENED.match(completion):
        completion = ""
    return re.sub("</?answer>", " ", completion).strip()
