"""Keeps a model's work apart from its process's precision settings, and from its forks."""

import contextlib
import os
import threading
from collections.abc import Iterator
from typing import Any

import torch
from tqdm import tqdm


class _Work:
    """The threads that are inside a model. Matrix precision belongs to the whole process, so the
    first one in sets it and the last one out restores it.
    """

    def __init__(self) -> None:
        self.door, self.changed = threading.Lock(), threading.Condition()
        self.threads: list[int] = []
        self.settings = contextlib.ExitStack()

    def hold(self) -> None:
        """A child has no other threads to release their locks, ours or oneDNN's."""
        self.door.acquire()
        with self.changed:
            self.changed.wait_for(lambda: set(self.threads) <= {threading.get_ident()})


_work = _Work()


@contextlib.contextmanager
def isolated(device: torch.device) -> Iterator[None]:
    """One short piece of work, which autocast and TF32 do not reach and a fork waits for."""
    work, me = _work, threading.get_ident()
    with contextlib.nullcontext() if me in work.threads else work.door, work.changed:
        if not work.threads:
            _use_full_precision(work.settings)
        work.threads.append(me)
    try:
        casts = device.type if device.type in ("cpu", "cuda") else "cpu"
        with torch.no_grad(), torch.autocast(casts, enabled=False):
            yield
    finally:
        with work.changed:
            work.threads.remove(me)
            if not work.threads:
                work.settings.close()
            work.changed.notify_all()


def _use_full_precision(undo: contextlib.ExitStack) -> None:
    if not hasattr(torch.backends, "fp32_precision"):  # before torch 2.9
        undo.callback(torch.set_float32_matmul_precision, torch.get_float32_matmul_precision())
        return torch.set_float32_matmul_precision("highest")
    cuda, cpu = torch.backends.cuda.matmul, torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    if cuda.fp32_precision == "tf32" and (older := _set_by_older_interface()):
        # Changing it through the newer one would make every thread's `allow_tf32` raise.
        undo.callback(setattr, cpu, "fp32_precision", _own_precision(cpu))
        undo.callback(torch.set_float32_matmul_precision, older)
        return torch.set_float32_matmul_precision("highest")
    for matmul in (cuda, cpu):
        if matmul.fp32_precision not in ("ieee", "none"):
            undo.callback(setattr, matmul, "fp32_precision", _own_precision(matmul))
            matmul.fp32_precision = "ieee"


def _set_by_older_interface() -> str | None:
    found = None
    with contextlib.suppress(RuntimeError):  # these raise where the newer interface was used
        found = "high" if torch.backends.cuda.matmul.allow_tf32 else None
        found = found and torch.get_float32_matmul_precision()
    return found


def _own_precision(matmul: Any) -> str:
    """A setting of "none" reads as its parent's, and must go on following that afterwards."""
    found, matmul.fp32_precision = matmul.fp32_precision, "none"
    return "none" if matmul.fp32_precision == found else found


def _start_child() -> None:
    global _work
    _work = _Work()
    # Thread pools do not survive a fork, and would be waited for without end.
    torch.set_num_threads(1)
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    tqdm.set_lock(threading.RLock())


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=lambda: _work.hold(),
        after_in_parent=lambda: _work.door.release(),
        after_in_child=_start_child,
    )
