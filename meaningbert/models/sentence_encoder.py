"""Embeds texts as sentence-transformers would, without it."""

import torch

from .batching import Outputs
from .checkpoints import ModelFiles
from .encoder import Encoder
from .folders import hash_files
from .prepared import read_config, read_tokenizer
from .runtime import Runtime
from .sentence_recipe import SentenceRecipe
from .tokens import Tokens, padded_inputs


class SentenceEncoder(Encoder):
    classifier = False

    def __init__(self, files: ModelFiles, runtime: Runtime, max_length: int | None) -> None:
        self._recipe, tokenizer = SentenceRecipe(files), read_tokenizer(files.folder)
        recipe, self._unpooled = self._recipe, 0
        limit = recipe.max_length or min(tokenizer.model_max_length, 1 << 20)
        super().__init__(files, read_config(files.folder), runtime, max_length, limit, tokenizer)
        self._arguments = files, runtime, max_length
        pooling = "+".join(recipe.pooling + recipe.variants)
        self.identity = {**files.identity(), "pooling": pooling, **self.identity}
        if recipe.sources and not files.commit:
            self.identity["modules"] = hash_files(recipe.sources)[:12]
        if recipe.prompt and not recipe.pools_prompt:
            (prompt,) = self._prompted("")
            special = tokenizer([prompt], return_special_tokens_mask=True)["special_tokens_mask"][0]
            self._unpooled = len(special) - special[-1]

    def embed(self, texts: list[str], runtime: Runtime) -> Outputs:
        return self.run(list(map(self._prompted, texts)), runtime)

    def _prompted(self, text: str) -> tuple[str]:
        text = self._recipe.prompt + text
        return (text.lower() if self._recipe.lowercase else text,)

    def _finish(self, outputs: torch.Tensor, batch: list[Tokens]) -> torch.Tensor:
        mask = padded_inputs(batch, None, outputs.device)["attention_mask"][..., None].clone()
        mask[:, : self._unpooled] = 0
        vectors = torch.cat([_pool(m, outputs.float(), mask) for m in self._recipe.pooling], 1)
        for step in self._recipe.steps:
            vectors = step(vectors)
        return torch.nn.functional.normalize(vectors)


def _pool(mode: str, hidden: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    if mode == "cls":
        return hidden.take_along_dim(mask.argmax(1, keepdim=True), dim=1)[:, 0]
    if mode == "max":
        return hidden.masked_fill(mask == 0, -torch.inf).amax(1)
    places = mask * torch.arange(1, mask.shape[1] + 1, device=mask.device)[:, None]
    if mode == "lasttoken":
        return hidden.take_along_dim(places.argmax(1, keepdim=True), dim=1)[:, 0]
    weights = places if mode == "weightedmean" else mask
    return (hidden * weights).sum(1) / weights.sum(1) ** (0.5 if "sqrt" in mode else 1)
