"""Trains a large adapter further, for one pass over a stage from graded.py. See recipes/README.md.

    python recipes/continued.py stages/stage1.tsv open-large OUTPUT --learning-rate 3e-4

The model, controls and loss are those of `meaningbert train`. But the frozen weights multiply in
8 bits, batches mix lengths, and no dev rows choose among the steps.
"""

import argparse
import random
import time
from pathlib import Path

import torch
from transformers import get_linear_schedule_with_warmup

from meaningbert.files.labelled import Labelling
from meaningbert.models.catalog import resolve
from meaningbert.models.checkpoints import Checkpoint
from meaningbert.models.pretrained import load_config, load_tokenizer
from meaningbert.models.tokens import Tokenizer, padded_inputs
from meaningbert.training.examples import training_examples
from meaningbert.training.lean_forward import lean_forward
from meaningbert.training.model import build_model, save_model
from meaningbert.training.settings import Settings


def main(stage: Path, start: str, output: Path, learning_rate: float, seed: int) -> None:
    origin = load_config(resolve(start).locate().folder).meaningbert_adapter
    backbone = Checkpoint(origin["backbone"], revision=origin.get("revision")).locate()
    settings = Settings(
        start_from=start,
        lora_rank=12,
        lora_layers=12,
        lora_targets="value,output,feed-forward,pooler",
        no_dropout=True,
        canonical_order=True,
        max_length=512,
        controls=0.015,
        seed=seed,
    )
    examples = training_examples({stage.name: Labelling().read(stage)[0]}, settings)
    random.Random(seed).shuffle(examples)
    size = settings.batch_size
    batches = [examples[n : n + size] for n in range(0, len(examples), size)]
    model, words = build_model(backbone, settings), load_tokenizer(backbone.folder)
    tokenizer = Tokenizer(words, model.config, settings.max_length, 0)
    forward = lean_forward(model, "int8", settings.max_length)
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(trained, learning_rate, weight_decay=0.01)
    schedule = get_linear_schedule_with_warmup(optimizer, round(0.06 * len(batches)), len(batches))
    began, losses = time.monotonic(), []
    for step, batch in enumerate(batches, 1):
        tokens = [own for (own,) in tokenizer.encode([example[:2] for example in batch])]
        values = forward(**padded_inputs(tokens, model.config, torch.device("cpu"))).logits[:, 0]
        low, high, weight = torch.tensor([example[2:] for example in batch]).unbind(1)
        loss = (weight * (values - values.detach().clamp(low, high)) ** 2).mean()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1.0, error_if_nonfinite=True)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if step % 10 == 0:
            error, seconds = 100 * (sum(losses[-10:]) / 10) ** 0.5, time.monotonic() - began
            print(f"step {step} of {len(batches)}: error {error:.1f}, {seconds:.0f} s", flush=True)
    save_model(model, words, backbone, output)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stage", type=Path)
    parser.add_argument("start", help="an adapter with the shape of open-large")
    parser.add_argument("output", type=Path)
    parser.add_argument("--learning-rate", type=float, required=True)
    parser.add_argument("--seed", type=int, default=0)
    main(**vars(parser.parse_args()))
