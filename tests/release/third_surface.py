"""The calls that commit a471f83 added. They run on that release and on today's code."""

import json
import sys
from pathlib import Path

from release.second_surface import run

MODEL = "--model", "open-small"
# Verdicts may improve, so each of these changes is one that any judge must find.
FOLDERS = {
    "old/doses.md": "# Adults\n\nTake 10 mg.\n\n# Children\n\nTake 10 mg.\n",
    "new/doses.md": "# Adults\n\nTake 20 mg.\n\n# Children\n\nTake 10 mg.\n",
    "old/gone.txt": "The shop opens at nine.\n",
    "old/sub/fees.md": "| Plan | Fee |\n|-|-|\n| Basic | $40 |\n\nSee [this](https://a.example/x).\n",
    "new/sub/fees.md": "| Plan | Fee |\n|-|-|\n| Basic | $60 |\n\nSee [this](https://a.example/y).\n",
}
PAIR = "Pay $5 by 3 May.", "Pay $6 by 3 May."


def write_folders():
    for name, text in FOLDERS.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def keys(value):
    """A value's shape, without its figures."""
    if isinstance(value, dict):
        return {key: keys(item) for key, item in value.items()}
    return list(map(keys, value)) if isinstance(value, list) else None


def observe_documents():
    """From inside a folder that may be written to."""
    import meaningbert

    write_folders()
    flags = "--json", "--output", "o.jsonl", "--junit", "r.xml", "--report", "r.html"
    status, printed = run("check", "old", "new", *MODEL, *flags)
    facts = json.loads(printed)
    lines = run("check", "old/doses.md", "new/doses.md", *MODEL)[1].splitlines()
    explained = json.loads(run("explain", "old/doses.md", "new/doses.md", *MODEL, "--json")[1])
    result = meaningbert.check(
        PAIR[:1], PAIR[1:], "open-small", protect=["Pay"], deny=["framing"], max_risk=1
    )
    (finding,) = result.findings[0]
    return {
        "command": [status, dict.fromkeys(facts), facts["passed"], facts["files"]],
        "finding": {key: facts["findings"][0][0][key] for key in ("kind", "source", "rewrite")},
        "finding_keys": dict.fromkeys(facts["findings"][0][0]),
        "line": lines[1].split()[:5],
        "columns": dict.fromkeys(json.loads(Path("o.jsonl").read_text().splitlines()[0])),
        "explained": [dict.fromkeys(explained), dict.fromkeys(explained["groups"][0])],
        "result": [result.risks, result.reasons, finding.accepted, list(finding.context)],
    }


def observe_service():
    import httpx
    from servers import free_port, listening

    options = {"allow": ["added"], "deny": ["framing"], "protect": ["Pay"], "max_risk": 1}
    bodies = {
        "/score": {"references": PAIR[:1], "predictions": PAIR[1:]},
        "/check": {"sources": PAIR[:1], "rewrites": PAIR[1:], **options},
        "/promptfoo?source=s": {"output": PAIR[1], "context": {"vars": {"s": PAIR[0]}}},
    }
    port = free_port()
    command = [sys.executable, "-m", "meaningbert", "serve", *MODEL, "--port", str(port)]
    with (
        listening(command, port),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120) as client,
    ):
        answers = {route: client.post(route, json=body) for route, body in bodies.items()}
        answers["/health"] = client.get("/health")
    return {route: [own.status_code, keys(own.json())] for route, own in answers.items()}
