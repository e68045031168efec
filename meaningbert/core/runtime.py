"""Where and how a model runs."""

import contextlib
import gc
import numbers
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import torch

DTYPES = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}
ENGINES = ("auto", "transformers")

# Matrix precision is a setting of the whole process, so one model runs at a time.
_RUNNING = threading.RLock()


@dataclass(frozen=True)
class Runtime:
    device: torch.device
    dtype: str = "float32"
    batch_size: int | None = None
    engine: str = "auto"
    progress: bool = True

    @classmethod
    def from_options(
        cls, device: Any, dtype: Any, batch_size: int | None, engine: str, progress: bool
    ) -> "Runtime":
        return cls(
            pick_device(device),
            check_choice("dtype", str(dtype or "float32").removeprefix("torch."), tuple(DTYPES)),
            check_count("batch_size", batch_size),
            check_choice("engine", engine, ENGINES),
            check_flag("progress", progress),
        )

    def for_call(self, device: Any = None, batch_size: int | None = None) -> "Runtime":
        return replace(
            self,
            device=self.device if device is None else pick_device(device),
            batch_size=check_count("batch_size", batch_size) or self.batch_size,
        )


def pick_device(device: Any) -> torch.device:
    if device is None:
        gpus = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
        device = next((name for name, present in gpus.items() if present), "cpu")
    try:
        return torch.empty(0, device="cpu" if device == -1 else device).device
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:
        raise ValueError(
            f"Cannot use device={device!r}: {str(error).splitlines()[0]}. "
            "Pass 'cpu', or a GPU that torch can see, such as 'cuda:0'."
        ) from None


def check_choice(name: str, value: str, choices: tuple[str, ...]) -> str:
    if value not in choices:
        raise ValueError(f"Unknown {name} {value!r}. Use one of: {', '.join(choices)}.")
    return value


def check_count(name: str, value: Any) -> int | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < 1:
        raise ValueError(f"{name} must be a whole number of at least 1, got {value!r}.")
    return int(value)


def check_flag(name: str, value: Any) -> bool:
    if value not in (True, False):
        raise TypeError(f"{name} must be True or False, got {value!r}.")
    return bool(value)


def release_memory() -> None:
    gc.collect()
    torch.cuda.empty_cache()


@contextlib.contextmanager
def exact_inference(device: torch.device) -> Iterator[None]:
    """Keep a surrounding training loop's autocast or TF32 setting from changing the scores."""
    with _RUNNING, contextlib.ExitStack() as stack:
        stack.enter_context(torch.no_grad())
        if device.type in ("cpu", "cuda"):
            stack.enter_context(torch.autocast(device.type, enabled=False))
        backend = torch.backends.cuda if device.type == "cuda" else torch.backends.mkldnn
        matmul: Any = getattr(backend, "matmul", None)
        if hasattr(matmul, "fp32_precision"):  # torch 2.9 and later
            if matmul.fp32_precision not in ("ieee", "none"):
                stack.callback(setattr, matmul, "fp32_precision", matmul.fp32_precision)
                matmul.fp32_precision = "ieee"
        elif (precision := torch.get_float32_matmul_precision()) != "highest":
            stack.callback(torch.set_float32_matmul_precision, precision)
            torch.set_float32_matmul_precision("highest")
        yield
