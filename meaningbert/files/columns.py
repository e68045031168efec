"""Recognises columns by their names."""

import re
from collections.abc import Collection, Sequence

from ..basics.options import option


def _names(words: str) -> frozenset[str]:
    return frozenset(name + ending for name in words.split() for ending in ("", "s"))


REFERENCE = _names(
    "reference ref source src original orig complex document input premise context sentence1 "
    "text1 sentencea texta sourcetext originaltext referencetext origsent"
)
PREDICTION = _names(
    "prediction pred candidate simplification simplified simple rewrite output hypothesis hyp "
    "hypotheses response paraphrase target tgt sentence2 text2 sentenceb textb generated "
    "generation simplifiedtext systemoutput simpsent"
)
# These come second to the names above, unless those may be a data set's own answers.
MODEL_OUTPUT = _names(
    "modeloutput generatedtext completion predicted predictedtext outputtext modelprediction "
    "modelresponse llmoutput llmresponse sysout mt rewritten rewrittentext"
)
MAYBE_GOLD = _names(
    "target tgt simple simplification simplified simplifiedtext simpsent paraphrase"
)
MODEL_WORDS = r"pred|out|gen|hyp|sys|model|llm|gpt|llama|t5|bart|respon|complet|cand|rewrit|simpl"
RATING = _names("rating meaning human humanscore humanrating meaningpreservation")
LABEL = _names("label class goldlabel")
KNOWN = (
    REFERENCE | PREDICTION | MODEL_OUTPUT | RATING | LABEL | _names("id textid text split score")
)


def normal(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def is_id(name: str) -> bool:
    return re.search(r"(?:^|[\W_])(?:id|uid|idx)$", name.strip().casefold()) is not None


def matching(columns: Sequence[str], names: Collection[str]) -> list[str]:
    return [column for column in columns if len(column) < 500 and normal(column) in names]


def find_column(
    columns: Sequence[str], wanted: str | None, usual: Collection[str], setting: str, file: str
) -> str:
    """The column that the user named, or else the only one with a usual name."""
    if wanted in columns:
        return str(wanted)
    found = matching(columns, usual if wanted is None else {normal(wanted)})
    if len(found) == 1:
        return found[0]
    if wanted is not None:
        problem = f"has no single column named {wanted!r}"
    elif found:
        problem = f"has several columns that fit: {' and '.join(map(repr, found))}"
    else:
        problem = "has no column with a usual name"
    listed = ", ".join(repr(column[:40]) for column in columns[:50])
    raise ValueError(
        f"{file} {problem}. Its columns are {listed}. Name one with {option(setting)}, or correct "
        "the header."
    )
