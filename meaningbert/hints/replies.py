"""Reads what a chat model wrote."""

import re
import unicodedata

_LIST_MARK = re.compile(r"\s*(?:[-*•+]|\(?\d{1,2}[.):])\s+")
_THINKING = re.compile(r"<think>.*?(?:</think>|\Z)", re.DOTALL)
_CHATTER = re.compile(
    r"(?:sure|certainly|okay|of course|sorry)[,!.]|here (?:are|is)\b|here['’]s\b|note:|"
    r"i (?:cannot|can['’]?t|hope|apologi[sz]e|am (?:sorry|unable|not able))|"
    r"i['’]m (?:sorry|unable)|"
    r"as an ai\b|let me know|these are\b",
    re.IGNORECASE,
)
_MOST_WORDS = 12


def without_thinking(reply: str) -> str:
    return _THINKING.sub("", reply)


def listed_answers(reply: str) -> list[str]:
    """The items of a list, without its preamble, numbering or emphasis."""
    lines = [line for line in without_thinking(reply).splitlines() if line.strip()]
    marked = [line[mark.end() :] for line in lines if (mark := _LIST_MARK.match(line))]
    items = marked or [line for line in lines if not _CHATTER.match(line.strip("*# "))]
    if len(items) == 1 and len(inline := re.split(r"[,;] +", items[0].split(": ")[-1])) > 3:
        items = inline
    # "**Paris**: a city in France" names its answer in the emphasis.
    items = [bold[1] if (bold := re.match(r"\*\*(.+?)\*\*", item)) else item for item in items]
    cleaned = (item.strip().strip('*_`"“”').strip() for item in items)
    return [
        item
        for item in cleaned
        if answer_key(item) and not item.endswith(":") and len(item.split()) <= _MOST_WORDS
    ]


def answer_key(answer: str) -> str:
    """The same for two spellings of one answer. Signs and decimal points count."""
    text = unicodedata.normalize("NFKD", answer).casefold().replace("−", "-")
    text = re.sub(r"^(?:the|an?) +|\([^)]*\)$", "", text.strip()) or text
    return "".join(re.findall(r"(?<!\w)-(?=\d)|\.(?=\d)|[^\W_]|[+#]", text))


def yes_or_no(reply: str) -> int | None:
    """1 or 0, or None for a refusal or anything else that is neither."""
    text = re.sub(r"[*_`#\"“”]", "", without_thinking(reply)).casefold().strip()
    opening = re.match(r"\W*(yes\b|no(?=\s*(?:$|[\n.,;:!()–—-])))", text)
    stated = re.findall(r"\banswer(?: is)?:?\s+'?(yes|no)\b", text)
    verdicts = {opening[1]} if opening else set(stated)
    if len(verdicts) != 1 or re.match(r"\W*yes\s*(?:or|and|/)\s*no\b", text):
        return None
    return int(verdicts == {"yes"})
