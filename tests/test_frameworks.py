"""Runs docs/frameworks.md against the real pytest, promptfoo and DeepEval."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys

import pytest
from doc_examples import blocks
from servers import free_port, listening

PAGE = "docs/frameworks.md"
REASON = blocks(PAGE, "console")[0].splitlines()[-1].partition("- ")[2]
QUIET = os.environ | {
    "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
    "DEEPEVAL_UPDATE_WARNING_OPT_IN": "0",
    "ERROR_REPORTING": "0",
    "PROMPTFOO_DISABLE_TELEMETRY": "1",
    "PROMPTFOO_DISABLE_UPDATE": "1",
    "PROMPTFOO_DISABLE_SHARING": "1",
    "PROMPTFOO_DISABLE_REMOTE_GENERATION": "1",
}


@pytest.mark.parametrize("number, package", [(0, "pytest"), (1, "deepeval")])
def test_a_python_example_fails_a_changed_dose_and_passes_a_kept_one(number, package, tmp_path):
    if not importlib.util.find_spec(package):
        pytest.skip(f"{package} is not installed; .ci/run installs it")
    code = blocks(PAGE, "python")[number]
    (tmp_path / "test_changed.py").write_text(code)
    (tmp_path / "test_kept.py").write_text(code.replace("three tablets a", "2 tablets each"))
    command = [sys.executable, "-m", "pytest", "-rA", "-p", "no:cacheprovider"]
    output = subprocess.run(command, cwd=tmp_path, env=QUIET, capture_output=True, text=True).stdout
    assert "PASSED test_kept.py" in output and "FAILED test_changed.py" in output, output
    assert REASON in output


@pytest.mark.skipif(not shutil.which("promptfoo"), reason="promptfoo is not on the PATH")
def test_promptfoo_calls_the_webhook_with_a_key(tmp_path):
    port = free_port()
    command = [
        sys.executable,
        "-m",
        "meaningbert",
        "serve",
        "--model",
        "open-small",
        "--port",
        port,
    ]
    config = blocks(PAGE, "yaml")[0].replace("127.0.0.1:8000", f"promptfoo:k3y@127.0.0.1:{port}")
    (tmp_path / "promptfooconfig.yaml").write_text(config)
    # With telemetry off, promptfoo still reports that it is off. A closed local port gets that.
    proxy = dict.fromkeys(("HTTPS_PROXY", "https_proxy"), f"http://127.0.0.1:{free_port()}")
    own = {"PROMPTFOO_CONFIG_DIR": str(tmp_path), "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
    with listening(command, port, env=os.environ | {"MEANINGBERT_API_KEY": "k3y"}):
        evaluate = ["promptfoo", "eval", "--no-cache", "--no-write", "--output", "results.json"]
        run = subprocess.run(evaluate, cwd=tmp_path, env=QUIET | proxy | own, capture_output=True)
    assert run.returncode == 100, run  # its status for a failed test
    rows = json.loads((tmp_path / "results.json").read_text())["results"]["results"]
    kept, changed = sorted(rows, key=lambda row: row["testIdx"])
    assert kept["success"] and not changed["success"]
    assert REASON in changed["gradingResult"]["reason"] and changed["score"] < kept["score"]
