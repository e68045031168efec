"""Writes the files in this folder's `a471f83/`, with the code of that commit.

    git worktree add ../released a471f83
    PYTHONPATH=../released python tests/release/write_third_fixtures.py

Like the earlier ones, they are never written again.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))
from release.second_surface import run, shipped_scores
from release.surface import describe_interface
from release.third_surface import MODEL, PAIR, observe_documents, observe_service

FOLDER = Path(__file__).resolve().with_name("a471f83")
DOCUMENTS = FOLDER.parent.parent / "documents"


def write_accepted_files():
    inputs = {
        "folders": ("old", "new"),
        "pair": ("--text", *PAIR),
        "word": (str(DOCUMENTS / "before.docx"), str(DOCUMENTS / "after.pdf"), "--max-risk", "1"),
    }
    for name, arguments in inputs.items():
        file = str(FOLDER / f"accepted-{name}.json")
        assert run("check", *arguments, *MODEL, "--accepted", file, "--accept-all")[0] == 0


def write_unfinished_check():
    Path("rows.jsonl").write_text(json.dumps({"source": PAIR[0], "rewrite": PAIR[1]}) + "\n{x\n")
    assert run("check", "rows.jsonl", *MODEL, "--output", "checked.jsonl")[0] == 1
    shutil.copy("checked.jsonl.partial", FOLDER)


def main():
    FOLDER.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        expected = {"interface": describe_interface(), "documents": observe_documents()}
        expected |= {"service": observe_service(), "shipped": shipped_scores("open-small")}
        write_accepted_files()
        write_unfinished_check()
    (FOLDER / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    main()
