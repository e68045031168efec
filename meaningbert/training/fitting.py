"""Fits the model with the transformers Trainer."""

import logging
import math
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm.auto import tqdm
from transformers import PrinterCallback, ProgressCallback, Trainer, TrainingArguments

from ..basics.options import option
from ..models import processor
from ..models.batching import is_watched
from ..models.heads import apply_head
from ..models.tokens import Tokenizer, Tokens, padded_inputs
from . import lean_forward
from .examples import Example
from .settings import Settings

_MOST_STEPS_BETWEEN_SAVES = 200
_SAVED_WHOLE = "saved-whole"
_LEAST_SPREAD = 0.01
_log = logging.getLogger(__name__)


def fit(
    model: Any,
    tokenizer: Tokenizer,
    train: list[Example],
    dev: list[Example],
    settings: Settings,
    work: Path,
) -> None:
    """Train in place, resuming from `work`, and end on the weights that did best on dev."""
    steps = math.ceil(len(train) / settings.batch_size * settings.epochs)
    interval = max(1, min(_MOST_STEPS_BETWEEN_SAVES, steps // 8))
    on_gpu = torch.cuda.is_available() and not settings.cpu
    on_cpu = settings.cpu or not (on_gpu or torch.backends.mps.is_available())
    native = torch.cuda.is_bf16_supported(False) if on_gpu else on_cpu and processor.has_bfloat16()
    halved = native and settings.dtype == "auto"
    if lean := on_cpu and lean_forward.suits(model, settings):
        dtype = "mixed" if halved else "float32"
        model.forward = lean_forward.lean_forward(model, dtype, settings.max_length)
    _log.info(f"Products in {'bfloat16' if halved else 'float32'}{', on the lean pass' * lean}.")
    arguments = TrainingArguments(
        output_dir=str(work),
        max_steps=steps,
        per_device_train_batch_size=settings.batch_size,
        per_device_eval_batch_size=2 * settings.batch_size,
        learning_rate=settings.peak_learning_rate,
        warmup_steps=math.ceil(steps * 0.06),
        weight_decay=0.01,
        train_sampling_strategy="group_by_length",
        eval_strategy="steps",
        eval_steps=interval,
        save_steps=interval,
        save_total_limit=2,
        logging_strategy="no",
        load_best_model_at_end=True,
        metric_for_best_model="error",
        greater_is_better=False,
        label_names=["labels"],
        remove_unused_columns=False,
        seed=settings.seed,
        use_cpu=on_cpu,
        bf16=halved and not lean,
        dataloader_pin_memory=on_gpu,
        report_to=[],
    )

    def collate(rows: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
        batch = [Tokens(row["input_ids"], row["types"]) for row in rows]
        inputs = padded_inputs(batch, model.config, torch.device("cpu"))
        return {**inputs, "labels": torch.tensor([row["target"] for row in rows])}

    trainer = Trainer(
        model=model,
        args=arguments,
        data_collator=collate,
        train_dataset=_encode(train, tokenizer),
        eval_dataset=_encode(dev, tokenizer),
        compute_loss_func=_loss,
        compute_metrics=_dev_figures,
        preprocess_logits_for_metrics=lambda out, _: out[0] if isinstance(out, tuple) else out,
    )
    trainer.remove_callback(PrinterCallback)
    trainer.remove_callback(ProgressCallback)
    trainer.add_callback(progress := _Progress())
    saved = [path.parent for path in work.glob(f"checkpoint-*/{_SAVED_WHOLE}")]
    latest = max(saved, key=lambda path: int(path.name.split("-")[1]), default=None)
    if latest:
        _log.info(f"Resuming from step {latest.name.split('-')[1]} of {steps}.")
    try:
        trainer.train(resume_from_checkpoint=latest and str(latest))
    finally:
        if progress.training_bar is not None:  # so that an error starts on its own line
            progress.training_bar.close()
    sample = dev + train[:: max(1, len(train) // 50)]
    logits = trainer.predict(_encode(sample, tokenizer)).predictions
    if np.ptp(scores := apply_head("clamped", logits)) < _LEAST_SPREAD:
        raise ValueError(
            f"Training ended in constant predictions: every pair scores {scores.mean():.1f}. "
            f"Check the labels, and lower {option('learning_rate')}."
        )


def _encode(examples: list[Example], tokenizer: Tokenizer) -> list[dict[str, Any]]:
    encoded = tokenizer.encode([example[:2] for example in examples])
    return [
        {"input_ids": tokens.ids, "types": tokens.types, "target": example[2:]}
        for (tokens,), example in zip(encoded, examples, strict=True)
    ]


def _weighted_errors(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """Squared distance to each example's range, which for a rating is the squared error."""
    low, high, weight = targets.unbind(1)
    values = logits.float()[:, 0]
    return weight * (values - values.detach().clamp(low, high)) ** 2


def _loss(outputs: Any, labels: torch.Tensor, **_: Any) -> torch.Tensor:
    loss = _weighted_errors(outputs.logits, labels).mean()
    if not torch.isfinite(loss):
        raise ValueError(
            f"The loss is not finite. Lower {option('learning_rate')}, or train an adapter with "
            f"{option('lora_rank')}."
        )
    return loss


def _dev_figures(output: Any) -> dict[str, float]:
    logits, targets = torch.from_numpy(output.predictions), torch.from_numpy(output.label_ids)
    return {
        "error": 100 * float(_weighted_errors(logits, targets).sum() / targets[:, 2].sum()) ** 0.5
    }


class _Progress(ProgressCallback):
    """Logs the dev error, and marks each checkpoint once a kill can no longer tear it."""

    def on_log(self, args: Any, state: Any, control: Any, logs: Any = None, **_: Any) -> None:
        if "eval_error" in logs:
            step = f"Step {state.global_step} of {state.max_steps}"
            _log.info(f"{step}: dev error {logs['eval_error']:.2f} points")

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        # A log has the dev errors to show progress.
        self.training_bar = tqdm(total=state.max_steps, disable=not is_watched())
        self.current_step = 0

    def on_prediction_step(self, *_: Any, **__: Any) -> None:
        """One bar is enough."""

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        Path(args.output_dir, f"checkpoint-{state.global_step}", _SAVED_WHOLE).touch()
