"""A reward function for reinforcement learning, with TRL's signature."""

import difflib
import inspect
import re
from collections.abc import Iterable
from typing import Any

from ...basics.options import option
from ...documents.reading import read_string
from ...files.table import PathLike
from ...models.catalog import resolve
from ...scoring.meaning import MeaningBERTScorer
from ...scoring.scorer import Scorer
from ...text.inputs import check_rows
from ..checker import DEFAULT_MODEL, Checker, Judged, load_checker, require_libraries
from ..evidence.reasoning import answer_of
from ..policy import Policy

# What a sure finding leaves of the score. Lesser faults keep a slope to learn from.
_FACTORS = {"dropped": 0.5, "added": 0.5, "changed": 0.3, "certainty": 0.3}
_OTHERWISE = 0.05
# The penalty starts at this likeness, so that changing one word does not escape it.
_COPY_FROM = 0.75
_MOST_WORDS_IN_ORDER = 400


def reward(
    source_column: str = "source",
    model: PathLike | Scorer = DEFAULT_MODEL,
    *,
    allow: Iterable[str] = (),
    copy_penalty: float = 0.0,
    nli_model: PathLike | Scorer | None = None,
    protect: Iterable[str] = (),
    deny: Iterable[str] = (),
    **options: Any,
) -> "Reward":
    """Returns a function that gives each completion 0 to 1 for keeping its source's meaning.

    A copy keeps the meaning perfectly, so a policy will learn to copy unless another reward or
    `copy_penalty`, the share of its reward that a copy loses, stops it.
    """
    if not 0 <= copy_penalty <= 1:
        raise ValueError(f"{option('copy_penalty', copy_penalty)} must be from 0 to 1.")
    require_libraries()
    if not isinstance(model, Scorer):
        # A mistyped name or option should not wait for the first step.
        resolve(model, options.get("subfolder"))
        inspect.signature(MeaningBERTScorer).bind(model, **options)
        options = {"progress": False} | options
    policy = Policy.of(allow, deny, protect, max_risk=0)  # every doubt counts, by its size
    return Reward(source_column, copy_penalty, (model, nli_model, policy), options)


class Reward:
    """The models load at the first call, when a trainer's process has its own GPU."""

    def __init__(
        self, column: str, copy_penalty: float, judges: tuple[Any, ...], options: dict[str, Any]
    ) -> None:
        self.__name__ = "meaning_kept"
        self._column, self._copy_penalty = column, copy_penalty
        self._judges, self._options = judges, options
        self._checker: Checker | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_checker": None}

    def __call__(
        self, prompts: Any = None, completions: Any = None, **columns: Any
    ) -> list[float | None]:
        columns |= {} if prompts is None else {"prompt": prompts, "prompts": prompts}
        if self._column not in columns:
            raise ValueError(
                f"The reward got no column {self._column!r}, only {', '.join(columns) or 'none'}. "
                f"Name the data set's column of sources with {option('source_column')}."
            )
        sources = [_text(source, "user") for source in columns[self._column]]
        rewrites = [_answer(_text(completion, "assistant")) for completion in completions]
        given = ["" if source is None else source for source in sources]
        rows = check_rows(given, rewrites, (self._column, "completions"))
        self._checker = self._checker or load_checker(*self._judges, **self._options)
        pairs = [(text, row.prediction) for row in rows for text in row.references]
        judged = iter(self._checker.judge(pairs))
        rewards: list[float | None] = []
        for source, (references, rewrite) in zip(sources, rows, strict=True):
            earned = max([_earned(next(judged)) for _ in references])
            copied = self._copy_penalty and max(_copied(text, rewrite) for text in references)
            rewards.append(None if source is None else earned * (1 - self._copy_penalty * copied))
        return rewards


def _earned(judged: Judged) -> float:
    faults = judged.verdict.faults
    factors = (1 - fault.risk * (1 - _FACTORS.get(fault.kind, _OTHERWISE)) for fault in faults)
    # Whatever is not read as content costs, so nothing is gained by hiding words in it.
    read = " ".join(s.text for s in judged.case.sentences[1] if s.role == "content" or s.copy)
    kept, whole = (sum(map(str.isalpha, text)) for text in (read, judged.case.pair[1]))
    share = max(0, whole - kept) / max(1, whole)
    return judged.verdict.score / 100 * min(factors, default=1) * (1 - share / 2)


def _text(value: Any, role: str) -> Any:
    """Of a chat, the last turn in that role."""
    if isinstance(value, list) and all(isinstance(turn, dict) for turn in value):
        turns = [turn.get("content") or "" for turn in value if turn.get("role", role) == role]
        value = turns[-1] if turns else ""
        if isinstance(value, list):
            value = "".join(part.get("text") or "" for part in value)
    return value


def _answer(completion: Any) -> Any:
    """One that cannot be read earns nothing, and does not stop the training."""
    if not isinstance(completion, str):
        return completion
    try:
        return read_string(answer_of(completion)).text
    except ValueError:
        return ""


def _copied(source: str, rewrite: str) -> float:
    words = [re.findall(r"\w+", text.casefold()) for text in (source, rewrite)]
    matcher = difflib.SequenceMatcher(None, words[0], words[1], autojunk=False)
    # Following the order of many near-equal sentences takes cubic time.
    is_long = max(map(len, words)) > _MOST_WORDS_IN_ORDER
    likeness = matcher.quick_ratio() if is_long else matcher.ratio()
    return max(0.0, (likeness - _COPY_FROM) / (1 - _COPY_FROM))
