"""Runs docs/test-frameworks.md against the real pytest, promptfoo and DeepEval."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
import time

import pytest
from doc_examples import blocks
from servers import free_port, listening, serving

PAGE = "docs/test-frameworks.md"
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
# With telemetry off, promptfoo still reports that it is off. A closed local port gets that.
NO_REPORTS = {
    **dict.fromkeys(("HTTPS_PROXY", "https_proxy"), f"http://127.0.0.1:{free_port()}"),
    **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1"),
}
needs_promptfoo = pytest.mark.skipif(
    not shutil.which("promptfoo"), reason="promptfoo is not on the PATH"
)


@pytest.mark.parametrize("number, package", [(0, "pytest"), (1, "deepeval")])
@pytest.mark.slow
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


@pytest.mark.slow
def test_deepeval_evaluates_many_cases_at_once(tmp_path):
    if not importlib.util.find_spec("deepeval"):
        pytest.skip("deepeval is not installed; .ci/run installs it")
    program = """
from deepeval import evaluate

cases = [
    LLMTestCase(input=f"Take {n} tablets a day.", actual_output=f"Take {n + n % 2} tablets daily.")
    for n in range(2, 10)
]
results = evaluate(cases, [MeaningKept()]).test_results
print([own.success for own in sorted(results, key=lambda own: own.input)])
"""
    command = [sys.executable, "-c", blocks(PAGE, "python")[1] + program]
    run = subprocess.run(command, cwd=tmp_path, env=QUIET, capture_output=True, text=True)
    assert str([True, False] * 4) in run.stdout, run


def promptfoo(config, folder):
    """Its exit status, and the result of each test."""
    (folder / "promptfooconfig.yaml").write_text(config)
    command = ["promptfoo", "eval", "--no-cache", "--no-write", "--output", "results.json"]
    own = {"PROMPTFOO_CONFIG_DIR": str(folder)}
    run = subprocess.run(command, cwd=folder, env=QUIET | NO_REPORTS | own, capture_output=True)
    assert (folder / "results.json").exists(), run
    rows = json.loads((folder / "results.json").read_text())["results"]["results"]
    return run.returncode, sorted(rows, key=lambda row: row["testIdx"])


@needs_promptfoo
@pytest.mark.slow
def test_promptfoo_waits_for_a_slow_verdict_and_sends_no_reasoning(tmp_path):
    outputs = []

    def answer(request, body):
        reply = {"choices": [{"message": {"content": "An answer.", "reasoning_content": "Hmm."}}]}
        if request.path.startswith("/promptfoo"):
            outputs.append(json.loads(body)["output"])
            time.sleep(6)  # promptfoo's own limit is 5
            reply = {"pass": True}
        return 200, {"Content-Type": "application/json"}, json.dumps(reply).encode()

    with serving(answer) as url:
        config = blocks(PAGE, "yaml")[0].replace("http://127.0.0.1:8000", url)
        config = config.replace("id: echo", "id: openai:chat:reasoner")
        config = config.replace("config: {", f"config: {{apiBaseUrl: '{url}', apiKey: none, ")
        status, _ = promptfoo(config, tmp_path)
    assert (status, outputs) == (0, ["An answer."] * 2)


@needs_promptfoo
@pytest.mark.heavy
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
    with listening(command, port, env=os.environ | {"MEANINGBERT_API_KEY": "k3y"}):
        status, (kept, changed) = promptfoo(config, tmp_path)
    assert status == 100  # for a failed test
    assert kept["success"] and not changed["success"]
    assert REASON in changed["gradingResult"]["reason"] and changed["score"] < kept["score"]
