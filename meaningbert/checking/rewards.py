"""A reward function for reinforcement learning, with TRL's signature."""

import difflib
import re
from collections.abc import Callable, Iterable
from typing import Any

from ..basics.options import option
from ..files.table import PathLike
from ..scoring.scorer import Scorer
from ..text.inputs import check_rows
from .checker import DEFAULT_MODEL, load_checker

# What is left of the score after the worst finding. Lesser faults keep a slope to learn from.
_FACTORS = {"dropped": 0.6, "added": 0.6, "changed": 0.4}
_OTHERWISE = 0.05
# The penalty starts at this likeness, so that changing one word does not escape it.
_COPY_FROM = 0.75


def reward(
    source_column: str = "source",
    model: PathLike | Scorer = DEFAULT_MODEL,
    *,
    allow: Iterable[str] = (),
    copy_penalty: float = 0.0,
    nli_model: PathLike | Scorer | None = None,
    **options: Any,
) -> Callable[..., list[float]]:
    """Returns a function that gives each completion 0 to 1 for keeping its source's meaning.

    A copy keeps the meaning perfectly, so a policy will learn to copy unless another reward or
    `copy_penalty`, the share of its reward that a copy loses, stops it.
    """
    if not 0 <= copy_penalty <= 1:
        raise ValueError(f"{option('copy_penalty', copy_penalty)} must be from 0 to 1.")
    quiet = {} if isinstance(model, Scorer) else {"progress": False}
    checker = load_checker(model, allow, nli_model, **quiet | options)

    def meaning_kept(prompts: Any = None, completions: Any = None, **columns: Any) -> list[float]:
        columns |= {} if prompts is None else {"prompt": prompts, "prompts": prompts}
        if source_column not in columns:
            raise ValueError(
                f"The reward got no column {source_column!r}, only {', '.join(columns) or 'none'}. "
                f"Name the data set's column of sources with {option('source_column')}."
            )
        sources = [_text(source, "user") for source in columns[source_column]]
        rewrites = [_text(completion, "assistant") for completion in completions]
        rows = check_rows(sources, rewrites, (source_column, "completions"))
        result, rewards = checker.score_rows(rows), []
        for row, score, findings in zip(rows, result.scores, result.findings, strict=True):
            factors = [_FACTORS.get(f.kind, _OTHERWISE) for f in findings if not f.allowed]
            copied = max(_copied(source, row.prediction) for source in row.references)
            rewards.append(score / 100 * min(factors, default=1) * (1 - copy_penalty * copied))
        return rewards

    return meaning_kept


def _text(value: Any, role: str) -> Any:
    """Of a chat, the last turn in that role, without its reasoning."""
    if isinstance(value, list) and all(isinstance(turn, dict) for turn in value):
        turns = [turn.get("content") or "" for turn in value if turn.get("role", role) == role]
        value = turns[-1] if turns else ""
        if isinstance(value, list):
            value = "".join(part.get("text") or "" for part in value)
    if isinstance(value, str) and role == "assistant":
        return re.sub(r"(?s)^\s*<think>.*?(?:</think>|\Z)", "", value).strip()
    return value


def _copied(source: str, rewrite: str) -> float:
    words = [re.findall(r"\w+", text.casefold()) for text in (source, rewrite)]
    likeness = difflib.SequenceMatcher(None, words[0], words[1], autojunk=False).ratio()
    return max(0.0, (likeness - _COPY_FROM) / (1 - _COPY_FROM))
