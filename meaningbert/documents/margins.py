"""Page headers and footers, without their page numbers."""

import re

# Stands for the number of a page, or of all pages.
PAGE_NUMBER = "\0"
_NUMBERING = re.compile(
    r"(?i)[-–—|·•(\[]?\s*(?:\b(?:page|pg?\.)\s*\|?\s*)?\0(?:\s*(?:of|/)\s*(?:\0|\d+))?\s*[-–—|·•)\]]?"
)


def without_page_number(text: str) -> str:
    return " ".join(_NUMBERING.sub(" ", text).split())


def margin_key(text: str) -> str:
    """Its words and signs between spaces, so that one is `in` another wherever the lines broke."""
    words = re.findall(r"\w+|[^\w\s]", text)
    return f" {' '.join(words)} "
