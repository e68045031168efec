import json
import os
import subprocess
import sys
import tarfile
import zipfile

import pytest
from conftest import ROOT
from tiny_models import plain_scores

from meaningbert.models.catalog import CHECKPOINTS
from meaningbert.models.folders import hash_model

USER = """
import json, sys, evaluate, meaningbert
from meaningbert.cli.main import main
assert meaningbert.__file__.startswith(sys.argv[2])
assert main(["export-space", "space", "--repo", "someone/meaningbert"]) == 0
metric = evaluate.load(meaningbert.metric_path(), checkpoint=sys.argv[1])
print(json.dumps(metric.compute(references=["The cat."], predictions=["A dog."])["scores"]))
"""


@pytest.mark.slow
def test_a_wheel_built_from_the_sdist_works_outside_the_checkout(tiny, tmp_path):
    subprocess.run([sys.executable, "-m", "build", "-n", "-o", tmp_path, ROOT], check=True)
    site = tmp_path / "site"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)
    command, environment = [sys.executable, "-c", USER, tiny, site], {"PYTHONPATH": str(site)}
    output = subprocess.check_output(command, cwd=tmp_path, env=os.environ | environment)
    expected = plain_scores(tiny, ["The cat."], ["A dog."])
    assert json.loads(output.splitlines()[-1]) == pytest.approx(expected, abs=0.01)
    for name in ("metrics/nli/nli.py", "meaningbert/weights/bundled/adapter.safetensors"):
        assert (tmp_path / "space" / name).read_bytes() == (ROOT / name).read_bytes()
    assert "CC-BY-NC-SA-4.0" in next(site.glob("*.dist-info/METADATA")).read_text().split("\n\n")[0]


@pytest.mark.slow
def test_the_commercial_wheel_holds_and_claims_nothing_non_commercial(tmp_path):
    build = [sys.executable, "-m", "build", "-n", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, env=os.environ | {"MEANINGBERT_COMMERCIAL": "1"})
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as sdist:
        assert not [name for name in sdist.getnames() if "weights/bundled" in name]
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site := tmp_path / "site")
    assert len(list(site.glob("meaningbert/checking/evidence/heads/*.safetensors"))) == 4
    assert {
        p.parent.name for p in site.rglob("*") if p.name in ("adapter.safetensors", "TERMS.md")
    } == {"open-large", "open-large-2", "open-small"}
    assert "License-Expression: MIT AND CC-BY-SA-4.0\n" in next(site.glob("*/METADATA")).read_text()

    def run(*arguments):
        command = [sys.executable, "-m", "meaningbert", *arguments]
        own = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.run(command, cwd=tmp_path, env=own, capture_output=True, text=True)

    listed = json.loads(run("checkpoints", "--json").stdout)
    assert [c["name"] for c in listed if c["status"] == "not installed"] == [
        "bundled",
        "bundled-large",
    ]
    pairs = ROOT / "examples/pairs.tsv"
    assert "without it. Use 'open-large-2'" in run("score", pairs, "--model", "bundled").stderr
    assert "checkpoint:open-small" in run("score", pairs, "--model", "open-small").stdout
    for name in ("open-large", "open-large-2"):
        assert hash_model(site / "meaningbert/weights" / name).startswith(CHECKPOINTS[name].sha256)
