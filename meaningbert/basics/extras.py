"""Late imports of optional dependencies."""

import importlib
from typing import Any

_PACKAGES = {"text_to_num": "text2num"}


def require(module: str, extra: str | None = None) -> Any:
    """Import `module`, or raise an ImportError that holds its install command.

    One with no `extra` is in the plain install, but not in the metric script's requirements.
    """
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        package = _PACKAGES.get(module, module.split(".")[0].replace("_", "-"))
        # The bare package is the only way for a Hub copy, which has no checkout.
        whole = f'`pip install ".[{extra}]"` in a checkout of MeaningBERT, or ' if extra else ""
        raise ImportError(
            f"This feature needs {package}, which could not be imported ({error}). Run "
            f"{whole}`pip install {package}`."
        ) from error
