"""What this machine's processor can do."""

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


_WIDE = ("AVX512", "AVX10")
