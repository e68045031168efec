import json
import os
import subprocess
import sys
import zipfile

import pytest
from conftest import ROOT
from tiny_models import plain_scores

USER = """
import json, sys, evaluate, meaningbert
from meaningbert.cli.main import main
assert meaningbert.__file__.startswith(sys.argv[2])
assert main(["export-space", "space", "--repo", "someone/meaningbert"]) == 0
metric = evaluate.load(meaningbert.metric_path(), checkpoint=sys.argv[1])
print(json.dumps(metric.compute(references=["The cat."], predictions=["A dog."])["scores"]))
"""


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
