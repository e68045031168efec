"""Where and how a model runs."""

import gc
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import torch

from ..basics.options import check_choice, check_count, check_flag, option
from . import processor

DTYPES = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}

# Called with the number of inputs done, and their total.
Progress = Callable[[int, int], object]


@dataclass(frozen=True)
class Runtime:
    """`place` is the device as it was asked for, so that another machine chooses for itself."""

    place: Any = None
    dtype: str = "float32"
    batch_size: int | None = None
    engine: str = "auto"
    progress: bool | Progress = True

    @classmethod
    def from_options(
        cls, device: Any, dtype: Any, batch_size: int | None, engine: str, progress: bool
    ) -> "Runtime":
        choices = [*DTYPES, "mixed", "int8"]
        dtype = check_choice("dtype", str(dtype or "float32").removeprefix("torch."), choices)
        shown = check_flag("progress", progress)
        return cls(None, dtype, None, engine, shown).for_call(device, batch_size)

    @property
    def device(self) -> torch.device:
        return pick_device(self.place)

    @property
    def dtypes(self) -> tuple[torch.dtype, torch.dtype]:
        """For everything but the large products, and for what those are given."""
        if self.dtype in DTYPES:
            return DTYPES[self.dtype], DTYPES[self.dtype]
        if self.dtype == "int8":
            if self.device.type != "cpu":
                raise ValueError(
                    f"{option('dtype', 'int8')} runs on a CPU, not on {self.device.type}. Pass "
                    f"{option('device', 'cpu')}, or use {option('dtype', 'float16')}."
                )
            return torch.float32, torch.float32
        if self.device.type == "cuda":
            return torch.float32, torch.float16
        if self.device.type == "cpu" and processor.has_bfloat16():
            return torch.float32, torch.bfloat16
        raise ValueError(
            f"{option('dtype', 'mixed')} needs CUDA, or a CPU with bfloat16 instructions, and this "
            f"{self.device.type} device has none, so it would be slow. Use "
            f"{option('dtype', 'float32')}."
        )

    def for_call(self, device: Any = None, batch_size: int | None = None) -> "Runtime":
        runtime = replace(
            self,
            place=self.place if device is None else pick_device(device),
            batch_size=check_count("batch_size", batch_size) or self.batch_size,
        )
        _ = runtime.dtypes  # fails before any download
        return runtime


def pick_device(device: Any) -> torch.device:
    if device is None:
        gpus = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
        device = next((name for name, present in gpus.items() if present), "cpu")
    try:
        return torch.empty(0, device="cpu" if device == -1 else device).device
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:
        raise ValueError(
            f"Cannot use {option('device', device)}: {str(error).splitlines()[0]}. "
            "Pass 'cpu', or a GPU that torch can see, such as 'cuda:0'."
        ) from None


def release_memory() -> None:
    gc.collect()
    torch.cuda.empty_cache()
