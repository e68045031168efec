"""One module for each rule. It has `find(case)`, and describes any kind it brings in `KINDS`."""

import importlib
import pkgutil

RULES = [
    importlib.import_module(f"{__name__}.{module.name}")
    for module in pkgutil.iter_modules(__path__)
]
KINDS: dict[str, str] = {
    kind: meaning for rule in RULES for kind, meaning in getattr(rule, "KINDS", {}).items()
}
