"""Convergence as judged by a chat model: how many plausible answers a hint rules out."""

import os
import warnings
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from tqdm.auto import tqdm

from ..basics.options import check_count
from ..scoring.signature import Signature
from .chat import LocalChat, Messages, RetiredChat, ServerChat
from .data import Instance, Metric, check_instances
from .progress import SavedProgress
from .replies import answer_key, listed_answers, yes_or_no

WRONG_ANSWERS = 10
ATTEMPTS = 3
# Saved progress is keyed by this too. Raise it when a prompt changes.
PROMPTS_VERSION = 1
TOGETHER_URL = "https://api.together.xyz/v1"
# Each name's model on the Hub, and the id that Together had for it.
_MODELS = {
    "llama-3-8b": ("meta-llama/Meta-Llama-3-8B-Instruct", "meta-llama/Llama-3-8b-chat-hf"),
    "llama-3-70b": ("meta-llama/Meta-Llama-3-70B-Instruct", "meta-llama/Llama-3-70b-chat-hf"),
}
_LIST = (
    "Question: {}\nList {} different short answers that are plausible but wrong, one on each line."
)
_JUDGE = "Hint: {}\nCandidate: {}\nDoes the hint fit the candidate? Answer Yes or No."
_INSIST = " Reply with that one word alone."
# Worked examples keep small models to the format.
_LIST_EXAMPLE = (_LIST.format("Which planet is the largest?", 3), "1. Saturn\n2. Neptune\n3. Mars")
_JUDGE_EXAMPLES = (
    (_JUDGE.format("It has feathers.", "Salmon"), "No"),
    (_JUDGE.format("It is a wind instrument.", "Flute"), "Yes"),
)


def convergence(fits: Sequence[int]) -> float:
    """`fits` holds each candidate's 0 or 1, with the true answer last."""
    return round(1 - (sum(fits) - 1) / len(fits), 2) if fits[-1] else 0.0


class LlmBased:
    """Runs on a server if given `base_url`, on Together if given its key, and otherwise locally.

    `model_name` is llama-3-8b, llama-3-70b, or any name that the chosen backend knows.
    """

    def __init__(
        self,
        model_name: str = "llama-3-8b",
        together_ai_api_key: str | None = None,
        checkpoint: bool | str | os.PathLike[str] = False,
        checkpoint_step: int = 1,
        enable_tqdm: bool = False,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        concurrency: int = 4,
        timeout: float = 60.0,
        retries: int = 4,
        device: Any = None,
    ) -> None:
        self._name, self.enable_tqdm = model_name, enable_tqdm
        self.checkpoint, self.checkpoint_step = checkpoint, checkpoint_step
        self._concurrency = check_count("concurrency", concurrency) or 1
        on_hub, on_together = _MODELS.get(model_name, (model_name, model_name))
        self._chat: ServerChat | LocalChat | RetiredChat
        if base_url:
            self._chat = ServerChat(
                on_hub, base_url, api_key or together_ai_api_key, timeout, retries
            )
        elif together_ai_api_key and model_name in _MODELS:
            self._chat = RetiredChat(on_together, TOGETHER_URL)
            if not checkpoint:  # saved progress may still hold every answer
                self._chat([], 0)
        elif together_ai_api_key:
            self._chat = ServerChat(
                on_together, TOGETHER_URL, together_ai_api_key, timeout, retries
            )
        elif api_key:
            raise ValueError("api_key is for a server. Pass its address as base_url.")
        else:
            self._chat, self._concurrency = LocalChat(on_hub, device), 1
        self._method = {**self._chat.identity, "prompts": PROMPTS_VERSION}
        self.signature = str(Signature.of("convergence-llm", **self._method))

    def evaluate(self, instances: Iterable[Instance], **_: Any) -> list[list[float]]:
        """One list of scores for each instance. Each score is also stored in `hint.metrics`."""
        checked = check_instances(instances, need_answer=True)
        saved = SavedProgress(self.checkpoint, self.checkpoint_step, self._method)
        key, pool = f"convergence-llm-{self._name}", ThreadPoolExecutor(self._concurrency)
        try:
            for instance in tqdm(checked, unit="question", disable=not self.enable_tqdm):
                candidates = self._candidates(instance, saved) if instance.hints else []
                for hint in instance.hints:
                    fits = saved.get("fits", hint.hint, candidates)
                    if fits is None:
                        fits = list(pool.map(self._fits, [hint.hint] * len(candidates), candidates))
                        saved.put(fits, "fits", hint.hint, candidates)
                        saved.step()
                    judged = {"scores": dict(zip(candidates, fits, strict=True))}
                    hint.metrics[key] = Metric("convergence", convergence(fits), judged)
        finally:
            pool.shutdown(cancel_futures=True)
            saved.save()
        return [[hint.metrics[key].value for hint in instance.hints] for instance in checked]

    def release_memory(self) -> None:
        """Free a local model. A later `evaluate` loads it again."""
        self._chat.release()

    def _candidates(self, instance: Instance, saved: SavedProgress) -> list[str]:
        """Wrong answers, then the true one, which never comes from the model."""
        question, answers = instance.question, [answer.answer for answer in instance.answers]
        key = f"candidate_answers-{self._name}"
        stored = question.metadata.get(key) or []
        # A stored list ends with the true answer, in any wording, unless it has it earlier.
        is_earlier = not {*map(answer_key, answers)}.isdisjoint(map(answer_key, stored[:-1]))
        true = stored[-1] if stored and not is_earlier else answers[0]
        wrong = _wrong_ones(stored, [*answers, true])
        wrong = wrong or saved.get("wrong", question.question, answers)
        if not wrong:
            wrong = self._list_wrong(question.question, answers)
            saved.put(wrong, "wrong", question.question, answers)
        question.metadata[key] = [*wrong, true]
        return question.metadata[key]

    def _list_wrong(self, question: str, answers: list[str]) -> list[str]:
        wrong: list[str] = []
        for attempt in range(ATTEMPTS):
            prompt = _LIST.format(question, WRONG_ANSWERS + attempt)
            if attempt:
                prompt += f" Do not list: {'; '.join([*answers, *wrong])}."
            reply = self._chat(_conversation([_LIST_EXAMPLE], prompt), 200)
            wrong = _wrong_ones(wrong + listed_answers(reply), answers)
            if len(wrong) >= WRONG_ANSWERS:
                return wrong[:WRONG_ANSWERS]
        problem = f"{self._name} gave {len(wrong)} distinct wrong answers to {question!r}"
        if not wrong:
            raise ValueError(
                f"{problem} in {ATTEMPTS} tries. Use a stronger model, or put your own list in "
                f"question.metadata['candidate_answers-{self._name}'], the true answer last."
            )
        warnings.warn(f"{problem}, not {WRONG_ANSWERS}, so its scores are coarser.", stacklevel=4)
        return wrong

    def _fits(self, hint: str, candidate: str) -> int:
        for attempt in range(ATTEMPTS):
            prompt = _JUDGE.format(hint, candidate) + _INSIST * (attempt > 0)
            reply = self._chat(_conversation(_JUDGE_EXAMPLES, prompt), 8 * 4**attempt)
            if (verdict := yes_or_no(reply)) is not None:
                return verdict
        raise ValueError(
            f"{self._name} said neither yes nor no about {candidate!r} and the hint {hint!r} in "
            f"{ATTEMPTS} tries. Its last reply was {reply[:80]!r}. Reword the hint, "
            "or use another model."
        )


def _wrong_ones(candidates: list[str], answers: list[str]) -> list[str]:
    seen, wrong = {answer_key(answer) for answer in answers}, []
    for candidate in candidates:
        if answer_key(candidate) not in seen:
            seen.add(answer_key(candidate))
            wrong.append(candidate)
    return wrong


def _conversation(examples: Iterable[tuple[str, str]], prompt: str) -> Messages:
    turns = [text for example in examples for text in example] + [prompt]
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(turns)]
