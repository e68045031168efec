"""What this machine's processor can do."""

import contextlib
import ctypes
import os
import platform

import torch


def is_x86() -> bool:
    return platform.machine().lower() in ("x86_64", "amd64")


def has_avx512() -> bool:
    """Whether oneDNN, which these variables limit, may use it."""
    limit = os.environ.get("ONEDNN_MAX_CPU_ISA") or os.environ.get("DNNL_MAX_CPU_ISA") or ""
    limited = limit.upper().startswith(("SSE", "AVX")) and not limit.upper().startswith(_WIDE)
    return torch.backends.cpu.get_cpu_capability() == "AVX512" and not limited


def has_bfloat16() -> bool:
    """In hardware. oneDNN also emulates it on any AVX-512, more slowly than float32."""
    try:  # torch 2.6 has no public way to ask
        usable = torch.ops.mkldnn._is_mkldnn_bf16_supported()  # noqa: SLF001
        return usable and (not is_x86() or torch.cpu._is_avx512_bf16_supported())  # noqa: SLF001
    except (AttributeError, RuntimeError):
        return False


def release_workers() -> None:
    """Ends the calling thread's OpenMP workers, before other threads take over the models.

    Once the workers of all threads outnumber the cores, GNU's sleep between operations, which
    costs a third of the speed.
    """
    with contextlib.suppress(AttributeError, OSError, TypeError):  # no OpenMP 5 in this process
        ctypes.CDLL(None).omp_pause_resource_all(_OMP_PAUSE_SOFT)


_OMP_PAUSE_SOFT = 1
_WIDE = ("AVX512", "AVX10")
