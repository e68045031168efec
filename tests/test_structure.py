"""The rules and the recipes of CONTRIBUTING.md."""

import ast
import graphlib
import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest
from conftest import ROOT
from pytest import approx
from safetensors.torch import load_file, save_file

from meaningbert import MeaningBERTScorer
from meaningbert.basics.options import spelled
from meaningbert.demo.controls import control
from meaningbert.export import flatten, space
from meaningbert.models.folders import hash_model

# A folder imports only from those after it.
ORDER = (
    "cli demo service export comparison training checking auditing corpus hints reports documents "
    "files scoring models text basics"
)
PACKAGE = ROOT / "meaningbert"
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}
TREES = {name: ast.parse(path.read_text("utf-8")) for name, path in MODULES.items()}


def imports(name):
    """Every module that `name` imports, late or for types alone too."""
    package = name if MODULES[name].stem == "__init__" else name.rpartition(".")[0]
    for node in ast.walk(TREES[name]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                assert not re.match("_[a-z]", alias.name, re.I), f"{name} imports {alias.name}"
                yield inner if (inner := f"{base}.{alias.name}") in MODULES else base


def folder_of(name):
    return MODULES[name].relative_to(PACKAGE).parts[0]


def test_imports_run_one_way_without_cycles():
    graph = {name: set(imports(name)) & set(MODULES) for name in MODULES}
    graphlib.TopologicalSorter(graph).prepare()
    order = ["__main__.py", "__init__.py", "scorer.py", "ray.py", *ORDER.split()]
    for name, imported in graph.items():
        for other in imported:
            assert order.index(folder_of(name)) <= order.index(folder_of(other)), (name, other)
    listed = re.findall(r"^\| `(\w+)/`", (ROOT / "CONTRIBUTING.md").read_text(), re.MULTILINE)
    assert listed == ORDER.split()


def test_the_metric_needs_only_its_requirements():
    brought = (
        "evaluate datasets torch transformers numpy tqdm safetensors tokenizers huggingface_hub"
    )
    for name in MODULES:
        if folder_of(name) in flatten.LAYERS:
            used = {module.partition(".")[0] for module in imports(name)} - sys.stdlib_module_names
            assert used <= {"meaningbert", *brought.split()}, name
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    own = (ROOT / "requirements.txt").read_text().split()
    assert needed[:5] == own and set(needed[5:]) < set(space._APP_REQUIREMENTS.split())


def test_only_the_command_line_spells_flags():
    for name, tree in TREES.items():
        texts = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
        flags = {f for text in texts for f in re.findall(r"--[a-z][\w-]+", str(text))}
        is_gits = name.endswith(".git")  # those are git's own
        assert folder_of(name) == "cli" or is_gits or flags <= {"--repo-type", "--font"}, name


def test_each_surface_spells_an_option_its_own_way(scorer, tiny, cli, tmp_path):
    (tmp_path / "long.tsv").write_text(f"source\trewrite\n{'cat ' * 300}\tdog\n")
    assert "use --long-text passages." in cli("score", "long.tsv", "--model", tiny).err
    assert "--batch-size 0" in cli("score", "long.tsv", "--model", tiny, "--batch-size", 0).err
    with pytest.warns(UserWarning, match=r"use long_text='passages'\.$"):
        result = scorer.compute(["cat " * 300], ["dog"])
    with spelled(control):
        assert result.notices()[0].endswith("use “Read sentence by sentence”.")


ENGINE = """
from .engine import Engine
from .general import TransformersEngine

class Wrapping(Engine):
    name, priority = "wrapping", -1
    supports = classmethod(lambda cls, weights, runtime: True)

    def __init__(self, *arguments):
        self._inner = TransformersEngine(*arguments)

    def __call__(self, batch):
        return self._inner(batch)
"""
FORMAT = """
from ..table import Format, Table

class Arrows(Format):
    suffixes = (".arrows",)

    def read(self, source):
        cells = (line.strip().split(" => ") for line in source.text)
        rows = [{"source": a, "rewrite": b} for a, b in cells]
        return Table(source, ["source", "rewrite"], lambda: enumerate(rows, 1))

    def write(self, path, suffix, output):
        path.write_text("\\n".join(" => ".join(map(str, row)) for row in output.grid()))
"""
METRIC = """
import numpy as np
from ..models.runtime import Runtime
from .result import Result
from .scorer import Scorer
from .signature import Signature

class LengthResult(Result):
    metric = label = "length"
    best, digits = 1, 3

class LengthScorer(Scorer):
    result_type = LengthResult

    def __init__(self, progress=True):
        self.runtime = Runtime()

    def describe(self):
        return Signature.of("length")

    def _score_pairs(self, pairs):
        return np.array([[len(b) / len(a)] for a, b in pairs]), np.zeros(len(pairs), bool)
"""
RULE = """
KINDS = {"shouting": "is all in capitals"}

def find(case):
    for group in case.groups:
        if group.written[1].text.isupper():
            yield case.finding("shouting", "“{1}” shouts", group.written, group)
"""
EXTENDED = """
import json, evaluate, meaningbert
from meaningbert.cli.main import main
texts = {"references": ["The old bridge shut."], "predictions": ["It closed."]}
main(["score", "in.arrows", "--model", "second", "--engine", "wrapping", "--output", "out.arrows"])
main(["score", "in.arrows", "--metric", "length"])
main(["check", "--text", "Go now.", "GO NOW.", "--model", "second"])
main(["export-space", "space", "--repo", "me/meaningbert"])
assert meaningbert.LengthScorer().score(*texts.values()) == [0.5]
print(json.dumps(evaluate.load(meaningbert.metric_path("length")).compute(**texts)))
"""


@pytest.mark.heavy
def test_a_checkpoint_engine_format_rule_and_metric_go_where_contributing_says(tmp_path):
    def replace_in(path, old, new):
        text = path.read_text()
        assert old in text
        path.write_text(text.replace(old, new))

    ignored = shutil.ignore_patterns(".*", "tests", "__pycache__")
    package = shutil.copytree(ROOT, root := tmp_path / "clone", ignore=ignored) / "meaningbert"
    second = shutil.copytree(package / "weights/bundled", package / "weights/second")
    tensors = load_file(PACKAGE / "weights/bundled/adapter.safetensors")
    save_file(
        tensors | {"classifier.bias": tensors["classifier.bias"] - 0.1},
        second / "adapter.safetensors",
    )
    entry = f"Checkpoint(name='second', sha256={hash_model(second)[:12]!r}),"
    replace_in(
        package / "models/catalog.py",
        "for checkpoint in (",
        f"for checkpoint in ({entry}",
    )
    (package / "models/engines/wrapping.py").write_text(ENGINE)
    (package / "files/formats/arrows.py").write_text(FORMAT)
    (package / "checking/rules/shouting.py").write_text(RULE)
    (package / "scoring/length.py").write_text(METRIC)
    entry = "'length': Metric('scoring.length', 'LengthScorer', 'metrics/length/length.py'),"
    replace_in(package / "scoring/registry.py", '"nli": M', entry + '"nli": M')
    (root / "metrics/length").mkdir()
    script = (
        (ROOT / "metrics/nli/nli.py").read_text().replace("NLI", "Length").replace("nli", "length")
    )
    (root / "metrics/length/length.py").write_text(script)
    (root / "in.arrows").write_text("The old bridge shut. => It closed.\n")
    environment = os.environ | {"PYTHONPATH": str(root)}
    out = subprocess.check_output(
        [sys.executable, "-c", EXTENDED], cwd=root, env=environment, text=True
    )
    (first,) = MeaningBERTScorer("bundled").score(["The old bridge shut."], ["It closed."])
    assert float((root / "out.arrows").read_text().split(" => ")[-2]) == approx(
        first - 10, abs=0.01
    )
    assert "checkpoint:second" in out and "engine:wrapping" in out and "Mean length: 0.500" in out
    assert "shouting: “GO NOW.” shouts" in out
    assert json.loads(out.splitlines()[-1])["length"] == 0.5
    for name in ("metrics/length/length.py", "models_engines_wrapping.py"):
        assert (root / "space" / name).is_file()
    with pytest.raises(ValueError, match="Unknown checkpoint"):
        MeaningBERTScorer("second")
