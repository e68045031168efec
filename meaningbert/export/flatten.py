"""Copies the metric script with flat modules beside it, which is all that `evaluate` fetches."""

import ast
import importlib.util
import re

from ..basics.project import PACKAGE

# These need nothing beyond requirements.txt.
LAYERS = ("basics", "text", "models", "scoring")
_GUARDED_IMPORTS = re.compile(r"^# Indented.*\ntry:\n((?: +from .*\n)+)except .*\n.*\n", re.M)


def flatten(script: str, space: str) -> dict[str, str]:
    """The texts to write, by file name. `models/hub.py` becomes `models_hub.py`."""
    paths = sorted(path for layer in LAYERS for path in (PACKAGE / layer).rglob("[!_]*.py"))
    modules = {path.relative_to(PACKAGE).with_suffix("").parts: path for path in paths}
    names = {".".join(["meaningbert", *parts]): "_".join(parts) for parts in modules}
    files = {
        f"{'_'.join(parts)}.py": _with_flat_imports(path.read_text("utf-8"), parts[:-1], names)
        for parts, path in modules.items()
    }
    files["basics_project.py"] += f"\n\nSPACE = {space!r}\n"
    # `evaluate` fetches a module only if the script itself imports it, unindented.
    fetched = "".join(f"from .{name} import __name__ as _\n" for name in names.values())
    unguarded = _GUARDED_IMPORTS.sub(lambda m: fetched + re.sub("(?m)^ +", "", m[1]), script)
    return {**files, "meaningbert.py": _with_flat_imports(unguarded, (), names)}


def _with_flat_imports(text: str, folders: tuple[str, ...], names: dict[str, str]) -> str:
    lines, package = text.split("\n"), ".".join(["meaningbert", *folders])
    imports = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.ImportFrom)]
    for node in sorted(imports, key=lambda node: -node.lineno):
        module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
        if module in names:
            node.level, node.module = 1, names[module]
        elif all(f"{module}.{alias.name}" in names for alias in node.names):
            node.level, node.module = 1, None
            node.names = [
                ast.alias(names[f"{module}.{a.name}"], a.asname or a.name) for a in node.names
            ]
        else:
            continue
        lines[node.lineno - 1 : node.end_lineno] = [" " * node.col_offset + ast.unparse(node)]
    return "\n".join(lines)
