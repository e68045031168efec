"""Writes the files in this folder's `2f13788/`, with the code of that commit.

    git worktree add ../released 2f13788
    PYTHONPATH=../released:../released/tests python tests/release/write_second_fixtures.py

They use the small models in `0.1.0/`, and like those they are never written again.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))
from release.second_surface import CHECKING, observe_check, observe_ranking, run, shipped_scores
from release.surface import PAIRS, TRAINING, describe_interface
from servers import Hub, serving, wait_until

FOLDER = Path(__file__).resolve().with_name("2f13788")
FIRST = FOLDER.with_name("0.1.0")


def write_unfinished_run():
    import meaningbert

    command = [sys.executable, "-m", "meaningbert", *TRAINING, "--output"]
    with serving(hub := Hub()) as url:
        hub.folders["someone/backbone"] = FIRST / "backbone"
        stand_in = os.environ | {"HF_ENDPOINT": url, "HF_HUB_CACHE": str(Path("cache").resolve())}
        subprocess.run([*command, "whole"], env=stand_in, check=True)
        process = subprocess.Popen([*command, "stopped"], env=stand_in)
        wait_until(lambda: list(Path("stopped").glob("*/*/saved-whole")), process)
        process.kill()
        process.wait()
        code = f"import {meaningbert.__name__} as m; print(m.score_pairs(*{PAIRS}, 'whole'))"
        scores = subprocess.check_output([sys.executable, "-c", code], env=stand_in)
    for folder in sorted(Path("stopped").glob("*/checkpoint-*"), key=os.path.getmtime)[1:]:
        shutil.rmtree(folder)
    for path in Path("stopped").glob("*/*/*"):  # peft records where the backbone was cached
        if path.name in ("README.md", "adapter_config.json"):
            path.write_text(path.read_text().replace(f"{Path.cwd()}/", ""))
    shutil.copytree("stopped", FOLDER / "stopped", ignore=shutil.ignore_patterns(".*.lock"))
    return json.loads(scores)


def write_unfinished_check():
    lines = Path("pairs.jsonl").read_text().splitlines(keepends=True)
    Path("pairs.jsonl").write_text("".join([*lines[:3], "{broken\n"]))
    assert run(*CHECKING)[0] == 1
    shutil.copy("checked.jsonl.partial", FOLDER)


def main():
    FOLDER.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(shutil.copytree(FIRST, scratch, dirs_exist_ok=True))
        expected = {"interface": describe_interface(), "trained": write_unfinished_run()}
        write_unfinished_check()
        expected["shipped"] = {
            n: shipped_scores(n) for n in ("open-large", "bundled-large", "bundled")
        }
        expected["check"] = observe_check()
        with serving(hub := Hub()) as url:
            hub.folders["someone/backbone"] = FIRST / "backbone"
            stand_in = os.environ | {"HF_ENDPOINT": url, "HF_HUB_CACHE": f"{scratch}/cache"}
            ranking = subprocess.check_output([sys.executable, __file__, "rank"], env=stand_in)
    expected["ranking"] = json.loads(ranking)
    (FOLDER / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    print(json.dumps(observe_ranking())) if sys.argv[1:] else main()
