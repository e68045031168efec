"""The ways to reach a chat model. Each maps messages to a reply."""

import re
import warnings
from typing import Any

import torch

from ..basics.extras import require
from ..models.checkpoints import Checkpoint
from ..models.pretrained import check_trained, load_model, load_tokenizer, quiet_transformers
from ..models.runtime import pick_device, release_memory
from .replies import without_thinking

Messages = list[dict[str, str]]
_MOST_THINKING = 16_384


class ServerChat:
    """Any OpenAI-compatible server. The client retries 429s, 5xx and timeouts, with back-off."""

    def __init__(self, model: str, url: str, key: str | None, timeout: float, retries: int) -> None:
        self._model, self._openai = model, require("openai", "hints")
        self._address = re.sub(r"//[^/]*@|\?.*", lambda found: "//" * ("@" in found[0]), url)
        self.identity = {"model": model, "server": self._address}
        self._budget_name, self._sampling = "max_tokens", {"temperature": 0}
        self._thinking_tokens = 0
        # Given no key, the client would send OPENAI_API_KEY to whichever server this is.
        self._client = self._openai.OpenAI(
            base_url=url, api_key=key or "not-needed", timeout=timeout, max_retries=retries
        )

    def __call__(self, messages: Messages, most_tokens: int) -> str:
        while True:
            thinking = self._thinking_tokens
            choices = getattr(self._request(messages, most_tokens + thinking), "choices", None)
            text = (choices[0].message.content if choices else None) or ""
            if not choices or choices[0].finish_reason != "length":
                return text
            if without_thinking(text).strip() and (not thinking or thinking >= _MOST_THINKING):
                return text
            if thinking >= _MOST_THINKING:
                raise ValueError(
                    f"{self._model} thought for {thinking:,} tokens and gave no answer. Lower its "
                    "reasoning effort on the server, or use another model."
                )
            self._thinking_tokens = max(self._thinking_tokens, 4 * thinking, _MOST_THINKING // 16)

    def _request(self, messages: Messages, budget: int) -> Any:
        options = {self._budget_name: budget, **self._sampling}
        try:
            return self._client.chat.completions.create(
                model=self._model, messages=messages, **options
            )
        except self._openai.OpenAIError as error:
            reason = str(error).replace(self._client.api_key, "[key]")[:300]
            refused = isinstance(error, self._openai.BadRequestError)
        # Some servers refuse these two for a reasoning model.
        if refused and "max_completion_tokens" in reason and "max_tokens" in options:
            self._budget_name = "max_completion_tokens"
            return self._request(messages, budget)
        if refused and "temperature" in reason and "temperature" in options:
            warnings.warn(f"{self._model} refuses temperature 0, so scores may vary.", stacklevel=2)
            self._sampling = {}
            return self._request(messages, budget)
        # Raised out here, so that it carries no original, which may quote the key.
        raise ConnectionError(
            f"{self._model} at {self._address} failed: {reason} Check the address, model name and "
            "key, or lower concurrency. With checkpoint=True, finished work is kept."
        )

    def release(self) -> None:
        """The server holds the model."""


class RetiredChat:
    def __init__(self, model: str, url: str) -> None:
        self.identity = {"model": model, "server": url}

    def __call__(self, messages: Messages, most_tokens: int) -> str:
        raise ValueError(
            f"Together has retired {self.identity['model']}. Pass a current id from its list of "
            "models as model_name, or leave the key out to run the model locally."
        )

    def release(self) -> None:
        """There is no model."""


class LocalChat:
    def __init__(self, model: str, device: Any) -> None:
        self._files, self._device = Checkpoint(model).locate(), pick_device(device)
        self._tokenizer = load_tokenizer(self._files.folder)
        self.identity = self._files.identity()
        self._model: Any = None

    def __call__(self, messages: Messages, most_tokens: int) -> str:
        if self._model is None:
            # Half precision halves a large model on a GPU, and is slow on most CPUs.
            dtype = torch.float32 if self._device.type == "cpu" else torch.bfloat16
            spread = {"device_map": "auto"} if self._is_too_large() else {}
            model, untrained = load_model(
                "AutoModelForCausalLM", self._files.folder, dtype, **spread
            )
            check_trained(self._files.name, untrained)
            self._model = model if spread else model.to(self._device)
        inputs = self._tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_tensors="pt", return_dict=True
        ).to(self._model.device)
        with quiet_transformers():
            output = self._model.generate(**inputs, max_new_tokens=most_tokens, do_sample=False)
        new_tokens = output[0, inputs["input_ids"].shape[1] :]
        return self._tokenizer.decode(new_tokens, skip_special_tokens=True)

    def release(self) -> None:
        self._model = None
        release_memory()

    def _is_too_large(self) -> bool:
        """For one GPU, as the 70B model is. accelerate then spreads it over what there is."""
        size = sum(path.stat().st_size for path in self._files.folder.glob("*.safetensors"))
        return self._device.type == "cuda" and size > torch.cuda.mem_get_info(self._device)[0]
